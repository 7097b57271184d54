import type { ReactNode } from 'react';
import type { AttributeDiff, Finding } from '#contracts/finding';
import type { Tone } from '../../text/vocabulary.ts';
import { Facts, Panel } from '../../ui/panel.tsx';
import { Tag } from '../../ui/tag.tsx';
import css from './diff.module.css';
import { valueDiff, type Hunk } from './value-diff.ts';

const ORIGINS = {
  drift: { title: 'What changed', before: 'In the state', after: 'In the cloud' },
  plan: { title: 'What the next apply changes', before: 'Now', after: 'After the apply' },
};

function Side({
  sign,
  tone,
  repeat,
  lines,
}: {
  sign?: string;
  tone?: Tone;
  repeat?: boolean;
  lines: string[];
}): ReactNode {
  return (
    <div className={css.side} aria-hidden={repeat} data-tone={lines.length > 0 ? tone : undefined}>
      {lines.map((line, index) => (
        <code key={index}>
          <span>{sign}</span>
          <span>{line}</span>
        </code>
      ))}
    </div>
  );
}

function HunkSides({ hunk }: { hunk: Hunk }): ReactNode {
  if ('hidden' in hunk) return <div className={css.hidden}>{hunk.hidden} unchanged lines</div>;
  if ('same' in hunk)
    return (
      <>
        <Side lines={hunk.same} />
        <Side repeat lines={hunk.same} />
      </>
    );
  return (
    <>
      <Side sign="−" tone="danger" lines={hunk.before} />
      <Side sign="+" tone="success" lines={hunk.after} />
    </>
  );
}

function Change({
  path,
  before,
  after,
  forcesReplacement,
  sensitive,
  changedLinesOnly,
}: AttributeDiff): ReactNode {
  return (
    <div className={css.change}>
      <div className={css.path}>
        <code>{path}</code>
        {forcesReplacement && <Tag tone="danger">Forces replacement</Tag>}
        {changedLinesOnly && <Tag>Changed lines only</Tag>}
        {sensitive && <Tag>Sensitive</Tag>}
      </div>
      <div className={css.values}>
        {valueDiff(before, after).map((hunk, index) => (
          <HunkSides key={index} hunk={hunk} />
        ))}
      </div>
    </div>
  );
}

export function DiffPanel({
  diff,
  origin,
  isInState,
}: {
  diff: AttributeDiff[];
  origin: AttributeDiff['origin'];
  /** The state has the cloud's value too, so it is not what the cloud is compared with. */
  isInState?: boolean;
}): ReactNode {
  const { title, before, after } = ORIGINS[origin];
  const changes = diff
    .filter((change) => change.origin === origin)
    .toSorted((a, b) => Number(b.forcesReplacement) - Number(a.forcesReplacement));
  if (changes.length === 0) return null;
  return (
    <Panel title={title}>
      <div className={css.sides}>
        <span>Attribute</span>
        <span>− {isInState && origin === 'drift' ? 'Expected' : before}</span>
        <span>+ {after}</span>
      </div>
      {changes.map((change, index) => (
        <Change key={index} {...change} />
      ))}
    </Panel>
  );
}

export function LastValues({ of }: { of: NonNullable<Finding['lastValues']> }): ReactNode {
  if (of.length === 0) return null;
  return (
    <Panel title="Last known values" hint="From the state, before it was deleted">
      <Facts
        of={Object.fromEntries(
          of.map(({ path, value }) => [path, <code key={path}>{JSON.stringify(value)}</code>]),
        )}
      />
    </Panel>
  );
}
