import type { ReactNode } from 'react';
import type { Impact, Proof, ProofRun, Signature } from '#contracts/impact';
import { patternInWords } from '#contracts/words';
import { number } from '../../text/format.ts';
import { HARMS } from '../../text/vocabulary.ts';
import { Callout, Panel } from '../../ui/panel.tsx';
import { Inset, Table, type Column } from '../../ui/table.tsx';
import { Tag } from '../../ui/tag.tsx';
import { NextApplyTag } from '../findings/finding-columns.tsx';

const SIGNATURE: Column<Signature>[] = [
  {
    title: 'Attribute',
    cell: ({ type, attribute, harm }) => (
      <>
        <code>
          {type}.<wbr />
          <strong>{attribute}</strong>
        </code>{' '}
        {harm && <Tag tone="danger">{HARMS[harm]}</Tag>}
      </>
    ),
  },
  {
    title: 'How',
    width: 170,
    needs: 'medium',
    cell: ({ pattern }) => (pattern ? patternInWords(pattern) : '–'),
  },
  { title: 'Next apply', width: 96, cell: ({ nextApply }) => <NextApplyTag of={nextApply} /> },
  { title: 'Resources', width: 90, end: true, cell: ({ resources }) => number(resources) },
];

export function SignaturePanel({ impact: { signatures } }: { impact: Impact }): ReactNode {
  return (
    signatures.length > 0 && (
      <Panel title="What the version does differently">
        <Table rows={signatures} columns={SIGNATURE} rowKey={(_, index) => String(index)} />
      </Panel>
    )
  );
}

function counted(title: string, field: 'add' | 'change' | 'destroy' | 'drifted'): Column<ProofRun> {
  return {
    title,
    width: 68,
    end: true,
    needs: field === 'drifted' ? 'medium' : undefined,
    cell: (run) =>
      run[field] > 0 ? <strong>{number(run[field])}</strong> : <span className="muted">0</span>,
  };
}

function remarkOn(run: ProofRun, runs: ProofRun[]): string {
  if (!run.refresh) return ', refresh off';
  return runs.find(({ side }) => side === run.side) === run ? '' : ', again';
}

/** The plans of the experiment: the same code and state under each version. */
export function ProofTable({
  proof: { runs, obstacle },
  versions,
}: {
  proof: Proof;
  versions: Record<ProofRun['side'], string>;
}): ReactNode {
  const columns: Column<ProofRun>[] = [
    {
      title: 'Planned with',
      cell: (run) => (
        <>
          {versions[run.side]}{' '}
          <span className="muted">
            {run.side} version{remarkOn(run, runs)}
          </span>
        </>
      ),
    },
    counted('Drifted', 'drifted'),
    counted('Add', 'add'),
    counted('Change', 'change'),
    counted('Destroy', 'destroy'),
  ];
  return (
    <>
      {runs.length > 0 && (
        <Inset>
          <Table rows={runs} columns={columns} rowKey={(_, index) => String(index)} />
        </Inset>
      )}
      {obstacle && (
        <Callout tone="caution" title="Not proven">
          {obstacle}
        </Callout>
      )}
    </>
  );
}
