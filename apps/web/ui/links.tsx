import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { WorkspaceRef } from '#contracts/provider';
import { number, shortCommit } from '../text/format.ts';

export function TextLink({ to, children }: { to: string; children: ReactNode }): ReactNode {
  return (
    <Link to={to} className="link">
      {children}
    </Link>
  );
}

/** A number, as a link to exactly the rows that it counts. */
export function Counted({ count, to }: { count: number; to: string | null }): ReactNode {
  return to && count > 0 ? <TextLink to={to}>{number(count)}</TextLink> : number(count);
}

export function WorkspaceLink({ id, name }: WorkspaceRef): ReactNode {
  return <TextLink to={`/workspaces/${id}`}>{name}</TextLink>;
}

export function Commit({ id }: { id: string }): ReactNode {
  return <code title={id}>{shortCommit(id)}</code>;
}
