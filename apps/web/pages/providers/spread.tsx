import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Provider } from '#contracts/provider';
import { withQuery } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import { count, providerName } from '../../text/format.ts';
import type { Tone } from '../../text/vocabulary.ts';
import { TextLink } from '../../ui/links.tsx';
import { Panel, PanelBody } from '../../ui/panel.tsx';
import { Shares } from '../../ui/shares.tsx';
import { Paged } from '../../ui/table.tsx';
import { Tag } from '../../ui/tag.tsx';
import { useHarmfulVersions } from './harmful-versions.ts';

const TONES: Tone[] = ['info', 'doubt', 'caution'];

function Spread({ provider, workspaces, versions, newest }: Provider): ReactNode {
  const harmful = useHarmfulVersions(provider);
  const ahead = newest && !versions.some(({ version }) => version === newest);
  return (
    <Panel
      title={providerName(provider)}
      hint={
        <TextLink to={withQuery('/providers', { tab: 'matrix', provider })}>
          {count(workspaces, 'workspace')}
        </TextLink>
      }
      actions={ahead && <Tag tone="caution">Admits {newest}</Tag>}
    >
      <PanelBody>
        <Shares
          of={versions.map(({ version, workspaces: value }, index) => ({
            label: (
              <>
                <TextLink to={withQuery('/providers', { tab: 'matrix', provider, version })}>
                  {version}
                </TextLink>{' '}
                {harmful.includes(version) && <Tag tone="danger">Harmful</Tag>}
              </>
            ),
            value,
            tone: harmful.includes(version) ? 'danger' : (TONES[index] ?? 'neutral'),
          }))}
        />
      </PanelBody>
    </Panel>
  );
}

/** For each provider, how many workspaces are on each version. */
export function VersionSpread(): ReactNode {
  return (
    <Paged list={useList('providers')} empty={null}>
      {(providers) => (
        <Stack>
          {providers.map((provider) => (
            <Spread key={provider.provider} {...provider} />
          ))}
        </Stack>
      )}
    </Paged>
  );
}
