import { Stack, Textarea, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import type { Icon } from '@tabler/icons-react';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState, type ChangeEvent, type ReactNode } from 'react';
import type { Rule, RuleChange, RulePatterns } from '#contracts/rule';
import { api } from '../../api/client.ts';
import { count, number } from '../../text/format.ts';
import { DeadlineField, FieldRow, OwnerField, linesOf, type Fields } from '../../ui/fields.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { Callout } from '../../ui/panel.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Sample } from './sample.tsx';

function Preview({ patterns }: { patterns: RulePatterns }): ReactNode {
  const preview = useQuery({
    queryKey: ['rule-preview', patterns],
    queryFn: () => api('POST', 'rules/preview', { body: patterns }),
    placeholderData: keepPreviousData,
  });
  return (
    <Loaded query={preview}>
      {({ hidden, kept, alreadyHidden, workspaces }) => (
        <Callout
          tone="info"
          title={`It would hide ${count(hidden.count, 'open finding')} in ${count(workspaces, 'workspace')}.`}
        >
          <Sample of={hidden} />
          {alreadyHidden > 0 && <p>Other rules already hide {number(alreadyHidden)} more that it matches.</p>}
          {kept.count > 0 && (
            <p>{count(kept.count, 'match', 'matches')} would stay: no rule hides a delete or a replace.</p>
          )}
        </Callout>
      )}
    </Loaded>
  );
}

function PatternFields({ start }: { start: RulePatterns }): ReactNode {
  const [typed, setTyped] = useState({ ...start, attributes: start.attributes.join('\n') });
  const [{ workspace, address, attributes }] = useDebouncedValue(typed, 300);
  const bound = (name: keyof RulePatterns): object => ({
    name,
    value: typed[name],
    onChange: ({ target }: ChangeEvent<HTMLInputElement>) => setTyped({ ...typed, [name]: target.value }),
  });
  return (
    <Stack gap="sm">
      <FieldRow>
        <TextInput
          label="Workspace"
          description="A name, or a glob such as prod/**"
          required
          {...bound('workspace')}
        />
        <TextInput
          label="Address"
          description="Or a pattern such as aws_instance.*"
          required
          {...bound('address')}
        />
      </FieldRow>
      <Textarea
        label="Attributes"
        description="One a line, such as tags.LastScanned. Empty covers all."
        rows={2}
        {...bound('attributes')}
      />
      {workspace.trim() && address.trim() && (
        <Preview patterns={{ workspace, address, attributes: linesOf(attributes) }} />
      )}
    </Stack>
  );
}

export function TermFields({ rule }: { rule?: Rule }): ReactNode {
  return (
    <>
      <Textarea
        name="reason"
        label="Reason"
        required
        rows={2}
        maxLength={2000}
        defaultValue={rule?.reason}
        data-autofocus
      />
      <FieldRow>
        <OwnerField current={rule?.owner} />
        <DeadlineField name="expiresAt" label="Expires" hours={90 * 24} current={rule?.expiresAt} />
      </FieldRow>
    </>
  );
}

export function termsOf({ text, time }: Fields): Required<RuleChange> {
  return { reason: text('reason'), owner: text('owner'), expiresAt: time('expiresAt') };
}

async function create(fields: Fields): Promise<string> {
  const patterns = {
    workspace: fields.text('workspace'),
    address: fields.text('address'),
    attributes: fields.lines('attributes'),
  };
  const { hiding } = await api('POST', 'rules', { body: { ...patterns, ...termsOf(fields) } });
  return `The rule ignores ${count(hiding, 'finding')}.`;
}

export function NewRuleDialog({
  start,
  ...button
}: {
  label: string;
  icon: Icon;
  start: RulePatterns;
}): ReactNode {
  return (
    <FormDialog wide title="Ignore by rule" confirm="Create the rule" submit={create} {...button}>
      <PatternFields start={start} />
      <TermFields />
    </FormDialog>
  );
}
