import { Checkbox, Group, Loader, Stack } from '@mantine/core';
import { IconGitPullRequest, IconWand } from '@tabler/icons-react';
import { useState, type ReactNode } from 'react';
import type { FixResult, FixStatus, LeftOut, PullRequest } from '#contracts/fix';
import type { FindingDetail } from '#contracts/stored-finding';
import { describeCounts } from '#contracts/words';
import { api } from '../../api/client.ts';
import { useResource } from '../../api/queries.ts';
import { useRole } from '../../api/session.ts';
import { CodeBlock } from '../../ui/code.tsx';
import { ActionButton } from '../../ui/action-button.tsx';
import { Panel, PanelBody } from '../../ui/panel.tsx';
import { Tag } from '../../ui/tag.tsx';
import { Ago } from '../../ui/time.tsx';
import css from './fixes.module.css';
import { words } from '../../text/format.ts';

const WAITING: Partial<Record<FixStatus['state'], string>> = {
  preparing: 'Planning the patch, here and in every workspace that reads an edited file.',
  publishing: 'Proving the patch on the newest commit, and pushing it.',
};

function Proof({ result: { fixed, patch, proof, commit, provenAt } }: { result: FixResult }): ReactNode {
  return (
    <>
      {fixed.map(({ address, cause, description }) => (
        <p key={`${cause} ${address}`}>
          {fixed.length > 1 && <code>{address}: </code>}
          {description}
        </p>
      ))}
      <CodeBlock label="For git apply, at the top of the repository" download="fix.patch">
        {patch}
      </CodeBlock>
      <table className={css.proof}>
        <caption>
          Planned <Ago at={provenAt} />
          {commit && ` on ${commit.slice(0, 8)}`}
        </caption>
        <thead>
          <tr>
            <th scope="col">Workspace</th>
            <th scope="col">Without the patch</th>
            <th scope="col">With it</th>
          </tr>
        </thead>
        <tbody>
          {proof
            .toSorted((left, right) => left.role.localeCompare(right.role))
            .map(({ workspace, role, before, after }) => (
              <tr key={workspace}>
                <th scope="row">{workspace}</th>
                <td>{words(describeCounts(before))}</td>
                <td>{role === 'fixed' ? <strong>{words(describeCounts(after))}</strong> : 'The same'}</td>
              </tr>
            ))}
        </tbody>
      </table>
    </>
  );
}

function RequestLink({ number, url, state, note }: PullRequest): ReactNode {
  return (
    <p>
      <a href={url} target="_blank" rel="noreferrer">
        Pull request {number}
      </a>{' '}
      is {state}. {note}
    </p>
  );
}

export function isWaiting({ state }: FixStatus): boolean {
  return state in WAITING;
}

/** The panel shows the answer, so no message does. */
const quietly = (ask: () => Promise<unknown>) => async (): Promise<void> => {
  await ask();
};

export function Buttons({
  status,
  prepare,
  publish,
  disabled,
}: {
  status: FixStatus;
  prepare: () => Promise<unknown>;
  publish: () => Promise<unknown>;
  disabled?: boolean;
}): ReactNode {
  return (
    <Group gap="xs">
      {status.state === 'proven' && !status.outdated && status.canOpenPullRequest && (
        <ActionButton variant="filled" icon={IconGitPullRequest} run={quietly(publish)}>
          {status.pullRequest?.state === 'open' ? 'Update the pull request' : 'Open a pull request'}
        </ActionButton>
      )}
      <ActionButton icon={IconWand} run={quietly(prepare)} disabled={disabled}>
        {status.state === 'none' ? 'Prepare a fix' : 'Prepare it again'}
      </ActionButton>
    </Group>
  );
}

/** Of what is no longer open, only the pull request is shown. */
export function Outcome({
  status,
  refusal,
  isOpen,
}: {
  status: FixStatus;
  refusal?: LeftOut;
  isOpen: boolean;
}): ReactNode {
  const { state, result, outdated, problem, pullRequest } = status;
  const isShown = isOpen && (state === 'proven' || state === 'publishing') && !outdated;
  return (
    <>
      {isShown && (
        <p>
          <Tag tone="success">Proven by a plan</Tag>
        </p>
      )}
      {isShown && result && <Proof result={result} />}
      {isOpen && outdated && <p>The finding or the code has changed since this was prepared.</p>}
      {isOpen && refusal && !outdated && <p className="lines">There is no patch. {refusal.reason}</p>}
      {isOpen && problem && (
        <p role="alert" className="lines toned" data-tone="danger">
          {problem}
        </p>
      )}
      {pullRequest && <RequestLink {...pullRequest} />}
      {WAITING[state] && (
        <output className={css.waiting}>
          <Loader size={14} aria-hidden /> {WAITING[state]}
        </output>
      )}
    </>
  );
}

function Actions({
  finding: { id, harm, cause },
  status,
}: {
  finding: FindingDetail;
  status: FixStatus;
}): ReactNode {
  const [acceptExposure, setAcceptExposure] = useState(false);
  const [ignore, setIgnore] = useState(false);
  return (
    <>
      {harm === 'exposure' && (
        <Checkbox
          label="Keep this exposure. I have read the change, and it is meant to stay."
          checked={acceptExposure}
          onChange={({ target }) => setAcceptExposure(target.checked)}
        />
      )}
      {cause === 'out-of-band-change' && (
        <Checkbox
          label="Something else owns this value: add it to ignore_changes"
          checked={ignore}
          onChange={({ target }) => setIgnore(target.checked)}
        />
      )}
      <Buttons
        status={status}
        disabled={harm === 'exposure' && !acceptExposure}
        prepare={() => api('POST', 'findings/{id}/fix', { id, body: { acceptExposure, ignore } })}
        publish={() => api('POST', 'findings/{id}/pull-request', { id })}
      />
    </>
  );
}

/** The patch that accepts a finding, with its proof and its pull request. */
export function ProvenFix({ finding }: { finding: FindingDetail }): ReactNode {
  const { data: status } = useResource('findings/{id}/fix', { id: finding.id });
  const operator = useRole('operator');
  const { address, cause, actionable, resolvedAt, root, nextApply } = finding;
  const isOpen =
    actionable &&
    !resolvedAt &&
    root === null &&
    cause !== 'cascade' &&
    (cause !== 'config-change' || nextApply === 'destroys');
  if (!status || (!isOpen && !status.pullRequest)) return null;
  const { state, result, pullRequest } = status;
  const refusal = result?.leftOut.find((one) => one.address === address && one.cause === cause);
  return (
    <Panel title="Fix it in the code">
      <PanelBody>
        <Stack gap="sm">
          {isOpen && state === 'none' && !pullRequest && (
            <p className="muted">
              Driftline edits the code to match the cloud, which keeps the change. It offers the patch only if
              a plan proves it. {!operator && 'Operators can ask for one.'}
            </p>
          )}
          <Outcome status={status} refusal={refusal} isOpen={isOpen} />
          {isOpen && operator && !WAITING[state] && <Actions finding={finding} status={status} />}
        </Stack>
      </PanelBody>
    </Panel>
  );
}
