import { Group, Textarea, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';

/** What a hold, a pin or a canary starts from. */
export interface Scope {
  provider?: string;
  version?: string;
  workspaces?: string[];
}

export function ScopeFields({ scope, required }: { scope: Scope; required: boolean }): ReactNode {
  return (
    <>
      <Group wrap="nowrap">
        <TextInput
          flex={3}
          name="provider"
          label="Provider"
          placeholder={required ? 'hashicorp/aws' : 'Any'}
          required={required}
          defaultValue={scope.provider}
          data-autofocus={!scope.provider || undefined}
        />
        <TextInput
          flex={1}
          name="version"
          label="Version"
          placeholder={required ? '5.84.0' : 'Any'}
          required={required}
          defaultValue={scope.version}
        />
      </Group>
      <Textarea
        name="workspaces"
        label="Workspaces"
        description="Names or globs, one a line. Empty covers all."
        rows={2}
        defaultValue={scope.workspaces?.join('\n')}
      />
    </>
  );
}
