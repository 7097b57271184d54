import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { NextApply } from '#contracts/finding';
import type { FindingSummary } from '#contracts/stored-finding';
import { CAUSES } from '#contracts/words';
import { HARMS, NEXT_APPLY } from '../../text/vocabulary.ts';
import { SEVERITY } from '../../ui/looks.ts';
import { agoColumn, type Column } from '../../ui/table.tsx';
import { Mark, Tag } from '../../ui/tag.tsx';
import { TriageTags } from '../../ui/triage-tags.tsx';
import css from './findings-table.module.css';

export function NextApplyTag({ of }: { of: NextApply }): ReactNode {
  return <Tag tone={NEXT_APPLY[of].tone}>{NEXT_APPLY[of].label}</Tag>;
}

interface Layout {
  /** Leaves out the workspace, where the page is about one. */
  inWorkspace?: boolean;
  nested?: boolean;
  /** Goes beside the address. */
  extra?: (finding: FindingSummary) => ReactNode;
}

function Resource({ finding, inWorkspace, nested, extra }: Layout & { finding: FindingSummary }): ReactNode {
  const { id, address, harm, summary, severity, nextApply, workspace } = finding;
  return (
    <div className={nested ? css.follower : undefined}>
      <div className={css.name}>
        <Link to={`/findings/${id}`} className="row-link" title={summary}>
          <code>{address}</code>
        </Link>
        {harm && <Tag tone="danger">{HARMS[harm]}</Tag>}
        <TriageTags of={finding} />
        {extra?.(finding)}
      </div>
      <span className="muted truncate">{summary}</span>
      <div className={css.narrow}>
        <Mark {...SEVERITY[severity]} />
        <NextApplyTag of={nextApply} />
        {!inWorkspace && workspace}
      </div>
    </div>
  );
}

const WORKSPACE: Column<FindingSummary> = {
  title: 'Workspace',
  width: 230,
  needs: 'medium',
  cell: ({ workspace }) => workspace,
};

export function findingColumns(layout: Layout): Column<FindingSummary>[] {
  return [
    {
      title: 'Severity',
      width: 100,
      needs: 'medium',
      cell: ({ severity }) => <Mark {...SEVERITY[severity]} />,
    },
    { title: 'Resource', cell: (finding) => <Resource finding={finding} {...layout} /> },
    ...(layout.inWorkspace ? [] : [WORKSPACE]),
    {
      title: 'Cause',
      width: 140,
      needs: layout.inWorkspace ? 'medium' : 'wide',
      cell: ({ cause }) => CAUSES[cause].label,
    },
    {
      title: 'Next apply',
      width: 96,
      needs: 'medium',
      cell: ({ nextApply }) => <NextApplyTag of={nextApply} />,
    },
    agoColumn('Found', 'wide', ({ firstSeenAt }) => firstSeenAt),
  ];
}
