import { expect, test } from 'vitest';
import { enQueue } from '../../app/renderer/texts/en-queue.ts';
import { enSetup } from '../../app/renderer/texts/en-setup.ts';
import { ruQueue } from '../../app/renderer/texts/ru-queue.ts';
import { ruSetup } from '../../app/renderer/texts/ru-setup.ts';
import { PROBLEMS_RU } from '../../app/shared/problem-ru.ts';
import { PROBLEMS } from '../../app/shared/problem.ts';

/** For each key, the different sets of parameters among its plural forms. */
function parametersOf(texts: Record<string, string | Record<string, string>>) {
  return Object.entries(texts).map(([key, text]) => {
    const forms = typeof text === 'string' ? [text] : Object.values(text);
    return [
      key,
      new Set(
        forms.map((form) =>
          form
            .match(/\{\{\w+\}\}/g)
            ?.toSorted()
            .join(),
        ),
      ),
    ];
  });
}

test('each Russian text takes the parameters of its English one', () => {
  const sentences = Object.fromEntries(
    Object.entries(PROBLEMS).map(([code, [, sentence]]) => [code, sentence]),
  );
  for (const [russian, english] of [
    [ruQueue, enQueue],
    [ruSetup, enSetup],
    [PROBLEMS_RU, sentences],
  ])
    expect(Object.fromEntries(parametersOf(russian!))).toEqual(Object.fromEntries(parametersOf(english!)));
});

test('no key hides another', () => {
  expect(Object.keys(enQueue).filter((key) => key in enSetup)).toEqual([]);
});
