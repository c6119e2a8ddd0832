import { ArrowUp, Plus, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  DateInput,
  DateSegment,
  Label,
  TimeField,
  ToggleButton,
  ToggleButtonGroup,
} from 'react-aria-components';
import { Time } from '@internationalized/date';
import type { TimetableRule } from '../../shared/settings.ts';
import { Button, IconButton } from '../kit/button.tsx';
import { Select } from '../kit/fields.tsx';
import { NumberField } from '../kit/number-field.tsx';
import { attempt } from '../kit/toasts.tsx';
import { updateSettings, useApp } from '../state/app-store.ts';
import { t } from '../texts/texts.ts';
import { dayName, effectOf, WEEK, WeekChart } from './week-chart.tsx';

export const MEGABYTE = 1_000_000;
const MOST_RULES = 50;
const WORKING_HOURS: TimetableRule = {
  days: [1, 2, 3, 4, 5],
  fromMinute: 9 * 60,
  toMinute: 18 * 60,
  limit: MEGABYTE,
};

function RateField(props: {
  label: string;
  hint?: string;
  value: number | null;
  onChange: (limit: number | null) => unknown;
}): ReactNode {
  return (
    <NumberField
      {...props}
      placeholder={t('noLimit')}
      min={0}
      max={100_000}
      fractional
      value={props.value && props.value / MEGABYTE}
      onChange={(rate) => props.onChange(Math.round((rate ?? 0) * MEGABYTE) || null)}
    />
  );
}

function MinuteField({
  label,
  minute,
  onChange,
}: {
  label: string;
  minute: number;
  onChange: (minute: number) => unknown;
}): ReactNode {
  return (
    <TimeField
      className="field"
      value={new Time(Math.floor(minute / 60) % 24, minute % 60)}
      onChange={(time) => time && attempt(() => onChange(time.hour * 60 + time.minute))}
    >
      <Label>{label}</Label>
      <DateInput className="input time">{(segment) => <DateSegment segment={segment} />}</DateInput>
    </TimeField>
  );
}

interface RuleProps {
  rule: TimetableRule;
  /** `null` removes the rule. */
  onChange: (rule: TimetableRule | null) => unknown;
  onMoveUp?: () => unknown;
}

function RuleCard({ rule, onChange, onMoveUp }: RuleProps): ReactNode {
  const change = (part: Partial<TimetableRule>): unknown => onChange({ ...rule, ...part });
  return (
    <li className="stack tight">
      <div className="cluster">
        <ToggleButtonGroup
          className="segments"
          aria-label={t('days')}
          selectionMode="multiple"
          disallowEmptySelection
          selectedKeys={rule.days.map(String)}
          onSelectionChange={(days) => attempt(() => change({ days: [...days].map(Number) }))}
        >
          {WEEK.map((day) => (
            <ToggleButton key={day} id={String(day)} className="segment day">
              {dayName(day)}
            </ToggleButton>
          ))}
        </ToggleButtonGroup>
        <span className="grow" />
        {onMoveUp && <IconButton icon={ArrowUp} label={t('moveRuleUp')} onPress={onMoveUp} />}
        <IconButton icon={Trash2} label={t('removeRule')} onPress={() => onChange(null)} />
      </div>
      <div className="columns">
        <MinuteField
          label={t('from')}
          minute={rule.fromMinute}
          onChange={(fromMinute) => change({ fromMinute })}
        />
        <MinuteField
          label={t('until')}
          minute={rule.toMinute}
          onChange={(toMinute) => change({ toMinute })}
        />
        <Select
          label={t('ruleEffect')}
          value={effectOf(rule)}
          options={(['limit', 'pause', 'free'] as const).map((effect) => [effect, t(`effect_${effect}`)])}
          onChange={(effect) =>
            change({ limit: ({ limit: MEGABYTE, pause: 'pause', free: null } as const)[effect] })
          }
        />
        {typeof rule.limit === 'number' ? (
          <RateField
            label={t('megabytesPerSecond')}
            value={rule.limit}
            onChange={(limit) => change({ limit })}
          />
        ) : (
          <span />
        )}
      </div>
    </li>
  );
}

export function BandwidthPage(): ReactNode {
  const { limit, timetable } = useApp((state) => state.settings);
  const save = (rules: TimetableRule[]): Promise<void> => updateSettings({ timetable: rules });
  return (
    <>
      <RateField
        label={t('speedLimitField')}
        hint={t('speedLimitHint')}
        value={limit}
        onChange={(next) => updateSettings({ limit: next })}
      />
      <div className="stack tight">
        <h3>{t('timetable')}</h3>
        <p className="hint">{t('timetableHint')}</p>
      </div>
      {timetable.length > 0 && <WeekChart rules={timetable} />}
      <ul className="cards">
        {timetable.map((rule, index) => (
          <RuleCard
            key={index}
            rule={rule}
            onChange={(next) => save(next ? timetable.with(index, next) : timetable.toSpliced(index, 1))}
            onMoveUp={
              index > 0 ? () => save(timetable.toSpliced(index, 1).toSpliced(index - 1, 0, rule)) : undefined
            }
          />
        ))}
      </ul>
      <div className="cluster">
        <Button
          icon={Plus}
          label={t('addRule')}
          isDisabled={timetable.length >= MOST_RULES}
          onPress={() => save([...timetable, WORKING_HOURS])}
        />
      </div>
    </>
  );
}
