import { IconEyeOff, IconPlus } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Rule } from '#contracts/rule';
import { api, withQuery } from '../../api/client.ts';
import { useList, useResource } from '../../api/queries.ts';
import { count, number } from '../../text/format.ts';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { TextLink } from '../../ui/links.tsx';
import { Page } from '../../ui/page.tsx';
import { Entry, Panel, Rows } from '../../ui/panel.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Paged } from '../../ui/table.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { Tag } from '../../ui/tag.tsx';
import { Ago } from '../../ui/time.tsx';
import { useUrlChoice } from '../../ui/url-state.ts';
import { NewRuleDialog, TermFields, termsOf } from './new-rule.tsx';
import { Sample } from './sample.tsx';

const VIEWS = { active: { label: 'Active' }, expired: { label: 'Expired' }, removed: { label: 'Removed' } };

function Removal({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useResource('rules/{id}/removal', { id })}>
      {({ returning, stillHidden }) => (
        <>
          <p>
            It ignores {count(returning.count + stillHidden, 'finding')}.{' '}
            {stillHidden > 0 && `Other rules cover ${number(stillHidden)} of them. `}
            Removing it brings back {count(returning.count, 'finding')}.
          </p>
          <Sample of={returning} />
        </>
      )}
    </Loaded>
  );
}

function RuleActions({ rule }: { rule: Rule }): ReactNode {
  if (rule.origin === 'file') return <Tag>In driftline.yaml</Tag>;
  if (rule.status === 'removed') return null;
  const { id } = rule;
  return (
    <>
      <FormDialog
        label="Edit"
        title="Edit the rule"
        confirm="Save"
        submit={(fields) =>
          api('PATCH', 'rules/{id}', { id, body: termsOf(fields) }).then(() => 'Saved the rule.')
        }
      >
        <TermFields rule={rule} />
      </FormDialog>
      <FormDialog
        danger
        label="Remove"
        title="Remove the rule"
        confirm="Remove"
        submit={() => api('DELETE', 'rules/{id}', { id }).then(() => 'Removed the rule.')}
      >
        <Removal id={id} />
      </FormDialog>
    </>
  );
}

function RuleRow({ rule }: { rule: Rule }): ReactNode {
  const { address, workspace, attributes, reason, owner, expiresAt, hiding, status } = rule;
  return (
    <Entry
      title={
        <>
          {address === '*' ? 'Everything' : <code>{address}</code>} <span className="muted">in</span>{' '}
          {workspace === '**' ? 'every workspace' : <code>{workspace}</code>}
          {attributes.map((name) => (
            <Tag key={name}>{name}</Tag>
          ))}
        </>
      }
      actions={<RuleActions rule={rule} />}
    >
      <p>{reason}</p>
      <p className="muted">
        Owned by {owner} · {status === 'expired' ? 'expired' : 'expires'} <Ago at={expiresAt} />
        {status === 'active' && (
          <>
            {' '}
            ·{' '}
            <TextLink to={withQuery('/findings', { view: 'ignored', ignoredBy: rule.id })}>
              ignores {count(hiding, 'finding')}
            </TextLink>
          </>
        )}
      </p>
    </Entry>
  );
}

export default function RulesPage(): ReactNode {
  const status = useUrlChoice('status', VIEWS);
  const rules = useList('rules', { status });
  return (
    <Page
      title="Rules"
      about="What is ignored, by whom and until when. No rule hides a delete or a replace."
      actions={
        <NewRuleDialog
          label="New rule"
          icon={IconPlus}
          start={{ workspace: '**', address: '', attributes: [] }}
        />
      }
    >
      <Tabs name="status" label="Views" choices={VIEWS} />
      <Panel>
        <Paged
          list={rules}
          noun="rule"
          empty={
            <Empty title={`No ${status} rules`} icon={IconEyeOff}>
              Choose Ignore on a finding that you expect, or add a rule to driftline.yaml.
            </Empty>
          }
        >
          {(rows) => (
            <Rows>
              {rows.map((rule) => (
                <RuleRow key={rule.id} rule={rule} />
              ))}
            </Rows>
          )}
        </Paged>
      </Panel>
    </Page>
  );
}
