import type { ReactNode } from 'react';
import type { AttributeDiff } from '#contracts/finding';
import { Panel } from '../../ui/panel.tsx';
import { Tag } from '../../ui/tag.tsx';
import css from './diff.module.css';
import { lineDiff, sidesOf, type Line } from './value-diff.ts';

const ORIGINS = {
  drift: { title: 'What changed', before: 'In the state', after: 'In the cloud' },
  plan: { title: 'What the next apply changes', before: 'Now', after: 'After the apply' },
};

const TONES: Partial<Record<Line['sign'], string>> = { '-': 'danger', '+': 'success' };

function DiffLine({ sign, text }: Line): ReactNode {
  return (
    <code className={css.line} data-tone={TONES[sign]}>
      <span>{sign}</span>
      <span className={sign === '…' ? 'muted' : undefined}>{text}</span>
    </code>
  );
}

function Values({ before, after }: AttributeDiff): ReactNode {
  const [old, next] = sidesOf(before, after);
  if (old.length === 1 && next.length === 1) {
    return (
      <>
        <DiffLine sign="-" text={old.join('')} />
        <DiffLine sign="+" text={next.join('')} />
      </>
    );
  }
  const lines = lineDiff(before === null ? [] : old, after === null ? [] : next);
  return (
    <div className={css.lines}>
      {lines.map((line, index) => (
        <DiffLine key={index} {...line} />
      ))}
    </div>
  );
}

export function DiffPanels({ diff }: { diff: AttributeDiff[] }): ReactNode {
  return Object.entries(ORIGINS).map(([origin, { title, before, after }]) => {
    const changes = diff
      .filter((change) => change.origin === origin)
      .toSorted((a, b) => Number(b.forcesReplacement) - Number(a.forcesReplacement));
    if (changes.length === 0) return null;
    return (
      <Panel key={origin} title={title}>
        <div className={css.sides}>
          <span>Attribute</span>
          <span>− {before}</span>
          <span>+ {after}</span>
        </div>
        {changes.map((change, index) => (
          <div key={index} className={css.change}>
            <div className={css.path}>
              <code>{change.path}</code>
              {change.forcesReplacement && <Tag tone="danger">Forces replacement</Tag>}
              {change.sensitive && <Tag>Sensitive</Tag>}
            </div>
            <Values {...change} />
          </div>
        ))}
      </Panel>
    );
  });
}
