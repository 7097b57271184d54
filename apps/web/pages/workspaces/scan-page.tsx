import type { ReactNode } from 'react';
import type { ScanDetail } from '#contracts/scan';
import { reasonInWords } from '#contracts/words';
import { count, duration, providerName, words } from '../../text/format.ts';
import { CodeBlock } from '../../ui/code.tsx';
import { Commit } from '../../ui/links.tsx';
import { STATUS } from '../../ui/looks.ts';
import { Columns, Page } from '../../ui/page.tsx';
import { Callout, Facts, Panel, PanelBody } from '../../ui/panel.tsx';
import { Empty } from '../../ui/states.tsx';
import { Badge } from '../../ui/tag.tsx';
import { LocalTime } from '../../ui/time.tsx';
import { detailPage } from '../../ui/detail-page.tsx';

function ScanView(scan: ScanDetail): ReactNode {
  const { id, workspace, workspaceId, status, reason, message, via, commit, log, stateLineage } = scan;
  const details = {
    Trigger: scan.trigger === 'cli' ? 'CLI' : words(scan.trigger),
    After: scan.startedBy,
    Read: scan.reads && `${count(scan.reads, 'object')}${scan.partial ? ', a part of the workspace' : ''}`,
    Method: words(via),
    Took: duration(scan.durationMs),
    Differences: scan.findingCount,
    Resources: scan.resourceCount,
    Commit: commit && <Commit id={commit} />,
    Engine: scan.engineVersion,
    ...Object.fromEntries(
      Object.entries(scan.providers).map(([source, version]) => [providerName(source), version]),
    ),
    'State serial': scan.stateSerial,
    Lineage: stateLineage && <code>{stateLineage}</code>,
  };
  return (
    <Page
      title={`Scan ${id}`}
      trail={[
        { label: 'Workspaces', to: '/workspaces' },
        { label: workspace, to: `/workspaces/${workspaceId}` },
      ]}
      about={
        <>
          <Badge {...STATUS[status]} />
          <LocalTime at={scan.startedAt} />
        </>
      }
    >
      <Columns
        aside={
          <Panel title="Details">
            <Facts of={details} />
          </Panel>
        }
      >
        {reason && (
          <Callout tone="doubt" title={words(reasonInWords(reason))}>
            {message}
          </Callout>
        )}
        <Panel title="Log" hint="Secrets are redacted">
          {log ? (
            <PanelBody>
              <CodeBlock label={`scan-${id}.log`} download={`scan-${id}.log`}>
                {log}
              </CodeBlock>
            </PanelBody>
          ) : (
            <Empty title="This scan has no log">
              {via === 'probe'
                ? 'A probe does not run the engine. Open an earlier plan in the timeline.'
                : 'The engine wrote nothing. Choose Full plan on the workspace for a new one.'}
            </Empty>
          )}
        </Panel>
      </Columns>
    </Page>
  );
}

export default detailPage('scans/{id}', (scan) => <ScanView {...scan} />);
