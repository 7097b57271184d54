import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { FleetMap } from '#contracts/overview';
import { withQuery } from '../../api/client.ts';
import { useResource } from '../../api/queries.ts';
import { number } from '../../text/format.ts';
import { STATUS, STATUSES } from '../../ui/looks.ts';
import { Panel } from '../../ui/panel.tsx';
import { Loaded } from '../../ui/states.tsx';
import { DotLegend, Dots, type MapItem } from './dots.tsx';
import css from './fleet-map.module.css';

/** A fleet of more workspaces is drawn as dots. */
export const MOST_NAMED = 30;
/** About how many square pixels the dots share. */
const MAP_AREA = 200_000;

function Tiles({ items, account }: { items: MapItem[]; account: string | null }): ReactNode {
  return (
    <div className={css.tiles}>
      {items.map(({ id, name, status }) => {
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

function byAccount(items: MapItem[]): [string | null, MapItem[]][] {
  const accounts = new Map(items.map(({ account }) => [account, [] as MapItem[]]));
  for (const item of items.toSorted((a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status))) {
    accounts.get(item.account)?.push(item);
  }
  return [...accounts].toSorted(([a], [b]) => (a ?? '').localeCompare(b ?? ''));
}

function Accounts({ items }: FleetMap): ReactNode {
  const named = items.length <= MOST_NAMED;
  const cell = Math.max(7, Math.min(18, Math.floor(Math.sqrt(MAP_AREA / items.length))));
  return (
    <>
      <div className={css.accounts}>
        {items.length === 0 && <p className="muted">Workspaces appear here once they are discovered.</p>}
        {byAccount(items).map(([account, own]) => (
          <div key={account}>
            <Link className={css.account} to={withQuery('/workspaces', { account: account ?? '' })}>
              <strong className="truncate">{account ?? 'No account'}</strong>
              <span className="muted">
                {number(own.filter(({ status }) => status === 'clean').length)} of {number(own.length)} clean
              </span>
            </Link>
            {named ? <Tiles items={own} account={account} /> : <Dots items={own} cell={cell} />}
          </div>
        ))}
      </div>
      {!named && <DotLegend />}
    </>
  );
}

export function FleetMapPanel(): ReactNode {
  const map = useResource<FleetMap>('overview/map');
  return (
    <Panel title="Fleet" hint="By account">
      <Loaded query={map}>{({ items }) => <Accounts items={items} />}</Loaded>
    </Panel>
  );
}
