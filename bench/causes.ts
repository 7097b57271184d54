// How many causes are right on the labelled plans. Run: npx tsx bench/causes.ts
import { analyse } from '#analysis/analyse';
import { isValid, score } from '#test/accuracy';
import { casesOf } from '#test/corpus';

const rows = (['corpus', 'more-types'] as const).flatMap((set) =>
  (['alone', 'withCode'] as const).map((view) => {
    const cases = casesOf(set).filter(isValid);
    const scores = cases.map((one) => ({ name: one.name, ...score(one, analyse(one[view]())) }));
    const count = (fault: 'wrong' | 'hidden' | 'noisy') => {
      const lines = scores.flatMap((one) =>
        one[fault].map((label) => `${view} ${one.name}: ${fault}: ${label}`),
      );
      for (const line of lines) console.error(line);
      return lines.length;
    };
    const labels = cases.flatMap((one) => one.labels.truth).length;
    const right = labels - count('wrong');
    return { set, view, plans: cases.length, labels, right, hidden: count('hidden'), noisy: count('noisy') };
  }),
);
console.table(rows);
