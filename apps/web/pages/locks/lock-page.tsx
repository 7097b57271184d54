import { TextInput } from '@mantine/core';
import { IconLockOpen } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { LockEpisode } from '#contracts/lock';
import { api } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import { CodeBlock } from '../../ui/code.tsx';
import { NoteField, type Fields } from '../../ui/fields.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { TextLink, WorkspaceLink } from '../../ui/links.tsx';
import { Columns, Page } from '../../ui/page.tsx';
import { Bullets, Callout, Facts, Panel, PanelBody } from '../../ui/panel.tsx';
import { Badge } from '../../ui/tag.tsx';
import { Ago, Elapsed, LocalTime } from '../../ui/time.tsx';
import { EPISODE_STATE, operationName } from './looks.ts';
import { detailPage } from '../../ui/detail-page.tsx';

const BEFORE_RELEASING = [
  'Make sure that the holder has stopped: ask them, or look for their run in the pipeline.',
  'If an apply was cut short, look for an errored.tfstate file where it ran. It holds what was not saved.',
  'After the release, scan the workspace before anyone applies.',
];

function Release({ id, lockId, workspace, state }: LockEpisode): ReactNode {
  async function release({ text }: Fields): Promise<string> {
    await api('POST', 'locks/episodes/{id}/release', {
      id,
      body: { lockId: text('lockId'), note: text('note') },
    });
    return `Released the lock on ${workspace}.`;
  }
  return (
    <FormDialog
      danger
      label="Release the lock"
      icon={IconLockOpen}
      button={state === 'stale' ? { variant: 'filled' } : {}}
      title={`Release the lock on ${workspace}`}
      confirm="Release"
      submit={release}
    >
      <Callout tone="danger">
        {state === 'held' && 'This lock is not stale, so its holder may well be running. '}
        Releasing the lock of a running apply lets a second one corrupt the state.
      </Callout>
      <CodeBlock label="The lock's id">{lockId}</CodeBlock>
      <TextInput
        name="lockId"
        label="Lock id"
        description="Copy it from above. Nothing is released if the lock has changed."
        required
        autoComplete="off"
        data-autofocus
      />
      <NoteField label="Why it is safe" required />
    </FormDialog>
  );
}

function Verdict({ state, who, since, endedAt, releasedBy, releaseNote }: LockEpisode): ReactNode {
  const held = (
    <>
      by {who ?? 'an unknown holder'} for <Elapsed since={since} until={endedAt} />
    </>
  );
  switch (state) {
    case 'stale':
      return (
        <Callout tone="danger" title={<>Held {held}</>}>
          That is longer than a run should take, and it may keep other applies out. Read the evidence, then
          release it.
        </Callout>
      );
    case 'held':
      return (
        <Callout tone="info" title={<>Held {held}</>}>
          It is not stale. A run is probably under way.
        </Callout>
      );
    case 'ended':
      return (
        <Callout
          tone="neutral"
          title={
            <>
              Ended <Ago at={endedAt} />
            </>
          }
        >
          <p>It was held {held}.</p>
        </Callout>
      );
    case 'released':
      return (
        <Callout
          tone="success"
          title={
            <>
              Released by {releasedBy}, <Ago at={endedAt} />
            </>
          }
        >
          {releaseNote}
        </Callout>
      );
  }
}

function NextLock({ id, workspaceId }: LockEpisode): ReactNode {
  const next = useList('locks', { workspaceId }).data?.find(({ episodeId }) => episodeId && episodeId !== id);
  return (
    next && (
      <Callout tone="warning" title="The workspace is locked again">
        <TextLink to={`/locks/${next.episodeId}`}>Held by {next.who ?? 'an unknown holder'}</TextLink>
      </Callout>
    )
  );
}

function LockView(lock: LockEpisode): ReactNode {
  const { workspace, workspaceId, state, evidence, releasable, staleAt, endedAt } = lock;
  const details = {
    Workspace: <WorkspaceLink id={workspaceId} name={workspace} />,
    'Lock id': <code>{lock.lockId}</code>,
    Holder: lock.who,
    Operation: operationName(lock.operation),
    Engine: lock.engineVersion,
    Taken: <LocalTime at={lock.since} />,
    'Stale since': staleAt && <LocalTime at={staleAt} />,
    Ended: endedAt && <LocalTime at={endedAt} />,
  };
  const past = <TextLink to={`/locks?tab=history&workspaceId=${workspaceId}`}>Past locks</TextLink>;
  return (
    <Page
      title={`Lock on ${workspace}`}
      trail={[{ label: 'Locks', to: '/locks' }]}
      about={<Badge {...EPISODE_STATE[state]} />}
      actions={releasable && !endedAt && <Release {...lock} />}
    >
      <Columns
        aside={
          <Panel title="Details" actions={past}>
            <Facts of={details} />
          </Panel>
        }
      >
        <Verdict {...lock} />
        {endedAt && <NextLock {...lock} />}
        {evidence.length > 0 && (
          <Panel title="Evidence" hint="Is its holder still running?">
            <PanelBody>
              <Bullets of={evidence} />
            </PanelBody>
          </Panel>
        )}
        {!endedAt && (
          <Panel title="Before you release it">
            <PanelBody>
              <Bullets of={BEFORE_RELEASING} />
              {!releasable && <p className="muted">This lock cannot be released from here.</p>}
            </PanelBody>
          </Panel>
        )}
      </Columns>
    </Page>
  );
}

export default detailPage('locks/episodes/{id}', (lock) => <LockView {...lock} />);
