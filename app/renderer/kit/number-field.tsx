import { useState, type ReactNode } from 'react';
import { numberText, t } from '../texts/texts.ts';
import { TextField, type Labelled } from './fields.tsx';
import { attempt } from './toasts.tsx';

interface Props extends Labelled {
  /** `null` is an empty field. */
  value: number | null;
  onChange: (value: number | null) => unknown;
  min: number;
  max: number;
  fractional?: boolean;
}

/** Takes a point or a comma in any language. Three digits after it could mean thousands, so they are refused. */
function parse(typed: string, { min, max, fractional }: Props): number | null | 'invalid' {
  const text = typed.replaceAll(/\s/g, '');
  if (text === '') return null;
  const isNumber = (fractional ? /^\d*[.,]?\d{1,2}$/ : /^\d+$/).test(text);
  const value = Number(text.replace(',', '.'));
  return isNumber && value >= min && value <= max ? value : 'invalid';
}

/** Reports its value on Enter or when it is left. A wrong number is named, never silently changed into another. */
export function NumberField(props: Props): ReactNode {
  const { value, onChange, min, max, fractional, ...labels } = props;
  const [typed, setTyped] = useState<string | null>(null);
  const parsed = typed === null ? value : parse(typed, props);

  function commit(): void {
    if (parsed === 'invalid') return;
    setTyped(null);
    if (parsed !== value) attempt(() => onChange(parsed));
  }

  const range = { min: numberText(min), max: numberText(max) };
  return (
    <TextField
      {...labels}
      inputMode={fractional ? 'decimal' : 'numeric'}
      value={
        typed ?? (value === null ? '' : numberText(value, { useGrouping: false, maximumFractionDigits: 2 }))
      }
      validate={() =>
        parsed === 'invalid' ? t(fractional ? 'enterNumber' : 'enterWholeNumber', range) : null
      }
      onChange={setTyped}
      onBlur={commit}
      onKeyDown={(event) => (event.key === 'Enter' ? commit() : event.continuePropagation())}
    />
  );
}
