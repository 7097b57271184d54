import { sum } from 'es-toolkit';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { AccountGroup, FleetMap, Overview } from '#contracts/overview';
import { withQuery } from '../../api/client.ts';
import { useResource } from '../../api/queries.ts';
import { number } from '../../text/format.ts';
import { STATUS, STATUSES } from '../../ui/looks.ts';
import { inAccount } from '../../ui/owner-filters.tsx';
import { Panel } from '../../ui/panel.tsx';
import { Loaded } from '../../ui/states.tsx';
import { DotLegend, Dots } from './dots.tsx';
import css from './fleet-map.module.css';

/** A fleet of more workspaces is drawn as dots. */
export const MOST_NAMED = 30;
/** About how many square pixels the dots share. */
const MAP_AREA = 200_000;

function Tiles({ items, account }: FleetMap & Pick<AccountGroup, 'account'>): ReactNode {
  const own = STATUSES.flatMap((status) =>
    items.filter((item) => item.account === account && item.status === status),
  );
  return (
    <div className={css.tiles}>
      {own.map(({ id, name, status }) => {
        const { label, tone, icon: Shape } = STATUS[status];
        return (
          <Link
            key={id}
            to={`/workspaces/${id}`}
            data-tone={tone}
            title={`${name}: ${label}`}
            aria-label={`${name}: ${label}`}
          >
            <Shape size={13} aria-hidden />
            <span className="truncate">
              {name.startsWith(`${account}/`) ? name.slice(name.indexOf('/') + 1) : name}
            </span>
          </Link>
        );
      })}
    </div>
  );
}

interface AccountsProps extends Pick<Overview, 'accounts'> {
  draw: (group: AccountGroup) => ReactNode;
}

function Accounts({ accounts, draw }: AccountsProps): ReactNode {
  return (
    <div className={css.accounts}>
      {accounts.length === 0 && <p className="muted">Workspaces appear here once they are discovered.</p>}
      {accounts.map(({ account, statuses, findings }) => (
        <div key={account}>
          <Link className={css.account} to={withQuery('/workspaces', inAccount(account))}>
            <strong className="truncate">{account ?? 'No account'}</strong>
            <span className="muted">
              {number(statuses.clean)} of {number(sum(Object.values(statuses)))} clean
            </span>
          </Link>
          {draw({ account, statuses, findings })}
        </div>
      ))}
    </div>
  );
}

function NamedFleet({ accounts }: Overview): ReactNode {
  const map = useResource('overview/map');
  return (
    <Loaded query={map}>
      {({ items }) => (
        <Accounts accounts={accounts} draw={({ account }) => <Tiles items={items} account={account} />} />
      )}
    </Loaded>
  );
}

function DottedFleet({ accounts, workspaces }: Overview): ReactNode {
  const cell = Math.max(7, Math.min(18, Math.floor(Math.sqrt(MAP_AREA / workspaces))));
  return (
    <>
      <Accounts accounts={accounts} draw={(group) => <Dots {...group} cell={cell} />} />
      <DotLegend />
    </>
  );
}

export function FleetMapPanel(overview: Overview): ReactNode {
  return (
    <Panel title="Fleet" hint="By account">
      {overview.workspaces > MOST_NAMED ? <DottedFleet {...overview} /> : <NamedFleet {...overview} />}
    </Panel>
  );
}
