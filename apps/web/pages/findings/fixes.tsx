import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Fix } from '#contracts/finding';
import { words } from '../../text/format.ts';
import { CodeBlock } from '../../ui/code.tsx';
import { Panel, Rows } from '../../ui/panel.tsx';
import { Tag } from '../../ui/tag.tsx';

function FixRow({ kind, title, code, location }: Fix): ReactNode {
  const place = location && `${location.file}:${location.line}`;
  return (
    <li>
      <Group gap={10} wrap="nowrap" align="flex-start" mb={code ? 4 : 0}>
        {kind !== 'other' && <Tag tone="info">{words(kind)}</Tag>}
        <p>
          {title} {!code && place && <code className="muted">{place}</code>}
        </p>
      </Group>
      {code && <CodeBlock label={place ?? ''}>{code}</CodeBlock>}
    </li>
  );
}

export function Fixes({ fixes }: { fixes: Fix[] }): ReactNode {
  if (fixes.length === 0) return null;
  return (
    <Panel title="What to do">
      <Rows>
        {fixes.map((fix, index) => (
          <FixRow key={index} {...fix} />
        ))}
      </Rows>
    </Panel>
  );
}
