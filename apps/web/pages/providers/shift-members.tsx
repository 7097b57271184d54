import type { ReactNode } from 'react';
import type { Shift, ShiftMember } from '#contracts/shift';
import { useList } from '../../api/queries.ts';
import { Commit, TextLink, WorkspaceLink } from '../../ui/links.tsx';
import { Entry, Fold, Panel, Rows } from '../../ui/panel.tsx';
import { Empty } from '../../ui/states.tsx';
import { Paged } from '../../ui/table.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { Badge } from '../../ui/tag.tsx';
import { Ago } from '../../ui/time.tsx';
import { useUrlChoice } from '../../ui/url-state.ts';
import { opensOnAffected, SHOWN_AT_FIRST } from './first-page.ts';
import { ProofTable } from './impact.tsx';
import { RECOVERY, STANDING } from './looks.ts';
import { RecoveryChecks } from './recovery.tsx';

function Member({ member, to, first }: { member: ShiftMember; to: string; first: boolean }): ReactNode {
  const { workspace, standing, why, from, movedAt, commit, proof, recovery } = member;
  return (
    <Entry
      title={
        <>
          <WorkspaceLink {...workspace} />
          <Badge {...STANDING[standing]} />
          {recovery && <Badge {...RECOVERY[recovery.status]} />}
        </>
      }
      actions={
        <span className="muted">
          {movedAt ? (
            <>
              From {from}, <Ago at={movedAt} />
            </>
          ) : (
            `On ${from}`
          )}
          {commit && (
            <>
              {' '}
              in <Commit id={commit} />
            </>
          )}
        </span>
      }
    >
      <p>
        {why}{' '}
        {standing === 'affected' && (
          <TextLink to={`/findings?workspaceId=${workspace.id}&cause=provider-change`}>
            See its findings
          </TextLink>
        )}
      </p>
      {recovery && <RecoveryChecks {...recovery} />}
      {proof && (
        <Fold label="Proof: the same code and state under each version" startOpen={first}>
          <ProofTable proof={proof} versions={{ old: from, new: to }} />
        </Fold>
      )}
    </Entry>
  );
}

export function MembersPanel({ shift: { id, to, counts } }: { shift: Shift }): ReactNode {
  const initial = opensOnAffected(counts);
  const choices = { moved: { label: 'Moved' }, ...STANDING, affected: { ...STANDING.affected, initial } };
  const standing = useUrlChoice('standing', choices);
  const members = useList('shifts/{id}/workspaces', {
    id,
    standing: standing === 'moved' ? undefined : standing,
    limit: SHOWN_AT_FIRST,
  });
  return (
    <Panel title="Workspaces" actions={<Tabs compact name="standing" label="Standing" choices={choices} />}>
      <Paged list={members} noun="workspace" empty={<Empty title="None">Choose another group above.</Empty>}>
        {(rows) => (
          <Rows>
            {rows.map((member, index) => (
              <Member key={member.workspace.id} member={member} to={to} first={index === 0} />
            ))}
          </Rows>
        )}
      </Paged>
    </Panel>
  );
}
