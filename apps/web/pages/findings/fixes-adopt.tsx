import { Select, Stack } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';
import type { InventoryObject } from '#contracts/inventory';
import { api } from '../../api/client.ts';
import { useList, useResource } from '../../api/queries.ts';
import { useRole } from '../../api/session.ts';
import { Buttons, isWaiting, Outcome } from './fixes-patch.tsx';

const TYPING_PAUSE_MS = 200;

interface Option {
  value: string;
  label: string;
}

function Adoption(body: { workspaceId: string; object: string }): ReactNode {
  const { data: status } = useResource('inventory/adoption', body);
  if (!status) return null;
  const refusal = status.result?.leftOut.find(({ address }) => address === body.object);
  return (
    <>
      <Outcome status={status} refusal={refusal} isOpen />
      {!isWaiting(status) && (
        <Buttons
          status={status}
          prepare={() => api('POST', 'inventory/adoption', { body })}
          publish={() => api('POST', 'inventory/adoption/pull-request', { body })}
        />
      )}
    </>
  );
}

/** Has a workspace take over an unmanaged object, with a patch that a plan has proven. */
export function Adopt({ type, id, status, attachedTo }: InventoryObject): ReactNode {
  const [chosen, setChosen] = useState<Option | null>(
    attachedTo && { value: attachedTo.workspaceId, label: attachedTo.workspace },
  );
  const [typed, setTyped] = useState('');
  const [search] = useDebouncedValue(typed === chosen?.label ? '' : typed.trim(), TYPING_PAUSE_MS);
  const { data: found = [] } = useList('workspaces', { search: search || undefined });
  if (!useRole('operator') || status !== 'unmanaged') return null;
  const others = found
    .filter((one) => one.id !== chosen?.value)
    .map((one) => ({ value: one.id, label: one.name }));
  return (
    <Stack gap="sm">
      <Select
        label="Adopt it into a workspace"
        description="Driftline writes its resource and import block, and offers them only if a plan proves them."
        placeholder="Choose a workspace in its account and region"
        searchable
        data={chosen ? [chosen, ...others] : others}
        value={chosen?.value ?? null}
        onChange={(value, option) => setChosen(value === null ? null : option)}
        onSearchChange={setTyped}
      />
      {chosen && <Adoption workspaceId={chosen.value} object={`${type}:${id}`} />}
    </Stack>
  );
}
