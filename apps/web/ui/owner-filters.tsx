import type { ReactNode } from 'react';
import type { WorkspaceFacets } from '#contracts/workspace';
import { useResource } from '../api/queries.ts';
import { ChoiceFilter, LinkedFilter } from './filters.tsx';
import { useUrlState } from './url-state.ts';

export const OWNER_FILTERS = ['account', 'hasAccount', 'team', 'environment'] as const;

/** The filter for one account, or for what has none. */
export function inAccount(account: string | null): Record<string, string> {
  return account ? { account } : { hasAccount: 'false' };
}

export function useFacets(): WorkspaceFacets | undefined {
  return useResource('workspaces/facets').data;
}

export function OwnerFilters(): ReactNode {
  const facets = useFacets();
  const { hasAccount } = useUrlState('hasAccount').values;
  return (
    <>
      <ChoiceFilter name="account" label="Account" options={facets?.accounts} />
      <ChoiceFilter name="team" label="Team" options={facets?.teams} />
      <ChoiceFilter name="environment" label="Environment" options={facets?.environments} />
      <LinkedFilter name="hasAccount">
        {hasAccount === 'false' ? 'No account' : 'Has an account'}
      </LinkedFilter>
    </>
  );
}

export function WorkspaceFilter({ id }: { id: string }): ReactNode {
  const { data } = useResource('workspaces/{id}', { id });
  return <LinkedFilter name="workspaceId">Workspace: {data?.name ?? '…'}</LinkedFilter>;
}
