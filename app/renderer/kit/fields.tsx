import { Check, ChevronDown, Search, X } from 'lucide-react';
import type { ReactNode } from 'react';
import * as Aria from 'react-aria-components';
import { t } from '../texts/texts.ts';
import { attempt } from './toasts.tsx';

export interface Labelled {
  label: string;
  hint?: string;
  placeholder?: string;
}

function Hint({ text }: { text?: string }): ReactNode {
  return (
    text && (
      <Aria.Text slot="description" className="hint">
        {text}
      </Aria.Text>
    )
  );
}

export function TextField(props: Labelled & Aria.TextFieldProps & { lines?: number }): ReactNode {
  const { label, hint, placeholder, lines, ...rest } = props;
  return (
    <Aria.TextField autoComplete="off" spellCheck="false" {...rest} className="field">
      <Aria.Label>{label}</Aria.Label>
      {lines ? (
        <Aria.TextArea className="input" rows={lines} placeholder={placeholder} />
      ) : (
        <Aria.Input className="input" placeholder={placeholder} />
      )}
      <Hint text={hint} />
      <Aria.FieldError className="hint danger" />
    </Aria.TextField>
  );
}

const LONGEST_SEARCH = 255;

export function SearchField({ label, ...rest }: Labelled & Aria.SearchFieldProps): ReactNode {
  return (
    <Aria.SearchField {...rest} aria-label={label} maxLength={LONGEST_SEARCH} className="search">
      <Search />
      <Aria.Input className="input" placeholder={label} spellCheck="false" />
      <Aria.Button className="button quiet icon-only" aria-label={t('clearSearch')}>
        <X />
      </Aria.Button>
    </Aria.SearchField>
  );
}

interface ChoiceProps<Value> {
  label: string;
  value: Value;
  options: (readonly [value: Value, label: string])[];
  onChange: (value: Value) => unknown;
}

function report<Value>({ options, onChange }: ChoiceProps<Value>, key: Aria.Key | null): void {
  const chosen = options.find(([value]) => String(value) === key);
  if (chosen) attempt(() => onChange(chosen[0]));
}

export function Select<Value extends string | number>(props: ChoiceProps<Value>): ReactNode {
  return (
    <Aria.Select className="field" value={String(props.value)} onChange={(key) => report(props, key)}>
      <Aria.Label>{props.label}</Aria.Label>
      <Aria.Button className="input select">
        <Aria.SelectValue className="clip">{({ selectedText }) => selectedText}</Aria.SelectValue>
        <ChevronDown />
      </Aria.Button>
      <Aria.Popover className="popover" offset={4}>
        <Aria.ListBox className="menu">
          {props.options.map(([value, label]) => (
            <Aria.ListBoxItem key={value} id={String(value)} textValue={label} className="option">
              <Check className="tick" />
              {label}
            </Aria.ListBoxItem>
          ))}
        </Aria.ListBox>
      </Aria.Popover>
    </Aria.Select>
  );
}

export function Radios<Value extends string>(props: ChoiceProps<Value> & { look?: 'segments' }): ReactNode {
  return (
    <Aria.RadioGroup className="field" value={props.value} onChange={(key) => report(props, key)}>
      <Aria.Label>{props.label}</Aria.Label>
      <div className={props.look ?? 'radios'}>
        {props.options.map(([value, label]) => (
          <Aria.RadioField key={value} value={value}>
            <Aria.RadioButton className={props.look ? 'segment' : 'radio'}>{label}</Aria.RadioButton>
          </Aria.RadioField>
        ))}
      </div>
    </Aria.RadioGroup>
  );
}

export function Switch(props: Labelled & { isOn: boolean; onChange: (isOn: boolean) => unknown }): ReactNode {
  return (
    <Aria.SwitchField
      className="switch-field"
      isSelected={props.isOn}
      onChange={(isOn) => attempt(() => props.onChange(isOn))}
    >
      <Aria.SwitchButton className="switch">{props.label}</Aria.SwitchButton>
      <Hint text={props.hint} />
    </Aria.SwitchField>
  );
}

/** The tick box of a table's row or header. */
export function SelectionBox(): ReactNode {
  return (
    <Aria.CheckboxField slot="selection">
      <Aria.CheckboxButton className="checkbox">
        <Check />
      </Aria.CheckboxButton>
    </Aria.CheckboxField>
  );
}
