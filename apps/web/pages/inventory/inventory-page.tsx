import { IconRadar2, IconRefresh } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { InventorySummary } from '#contracts/inventory';
import { managedShare } from '#contracts/shares';
import { api, withQuery } from '../../api/client.ts';
import { useResource } from '../../api/queries.ts';
import { count } from '../../text/format.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { Figures } from '../../ui/figures.tsx';
import { Page } from '../../ui/page.tsx';
import { Panel } from '../../ui/panel.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { useUrlState } from '../../ui/url-state.ts';
import { Gaps, Scopes } from './gaps.tsx';
import { Objects } from './objects.tsx';
import { ManagedShare } from './share.tsx';

async function listNow(): Promise<string> {
  await api('POST', 'inventory/runs');
  return 'Every account will be listed now.';
}

function Totals({ totals }: InventorySummary): ReactNode {
  const { values } = useUrlState('account', 'type');
  const to = (status: string): string => withQuery('/inventory', { ...values, status });
  return (
    <Figures
      of={[
        {
          label: 'Managed',
          value: managedShare(totals),
          note: `${count(totals.managed, 'listed object')} in a state`,
          to: to('managed'),
        },
        {
          label: 'Unmanaged',
          value: totals.unmanaged,
          note: 'In no state, with no owner',
          to: to('unmanaged'),
        },
        {
          label: 'Expected',
          value: totals.expected,
          note: 'Defaults, services and rules',
          to: to('expected'),
        },
        { label: 'Unknown', value: totals.unknown, note: 'An unread state may hold them', to: to('unknown') },
      ]}
    />
  );
}

function NotYet({ enabled, running }: InventorySummary): ReactNode {
  const otherwise = enabled
    ? 'The first inventory follows the first scans. It needs states with AWS or Azure objects.'
    : 'inventory.enabled is off. Choose List now, or run driftline inventory.';
  return (
    <Panel>
      <Empty title="Nothing has been listed yet" icon={IconRadar2}>
        {running ? 'The first inventory is under way.' : otherwise}
      </Empty>
    </Panel>
  );
}

export default function InventoryPage(): ReactNode {
  const summary = useResource('inventory', { ...useUrlState('account', 'type').values, history: 'total' });
  const whole = useResource('inventory', { history: 'total' });
  const { report } = useUrlState('report').values;
  const running = whole.data?.running;
  return (
    <Page
      title="Inventory"
      about={
        report
          ? 'The unmanaged objects that the report counts, as they are today. Any that were deleted since are left out.'
          : "What the cloud has, against what the fleet's states hold."
      }
      actions={
        <ActionButton run={listNow} icon={IconRefresh} disabled={running}>
          {running ? 'Listing…' : 'List now'}
        </ActionButton>
      }
    >
      <Loaded query={whole}>
        {(all) =>
          report ? (
            <Objects {...all} />
          ) : (
            <>
              <Gaps {...(summary.data ?? all)} />
              {all.scopes.length === 0 ? (
                <NotYet {...all} />
              ) : (
                <>
                  <Totals {...(summary.data ?? all)} />
                  <ManagedShare {...(summary.data ?? all)} />
                </>
              )}
              <Objects {...all} />
              {all.scopes.length > 0 && <Scopes {...(summary.data ?? all)} />}
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
