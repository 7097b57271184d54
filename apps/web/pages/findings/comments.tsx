import { Textarea } from '@mantine/core';
import type { ReactNode } from 'react';
import { api } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import { useRole } from '../../api/session.ts';
import type { Fields } from '../../ui/fields.tsx';
import { Form } from '../../ui/form.tsx';
import { Panel, PanelBody, Rows } from '../../ui/panel.tsx';
import { Paged } from '../../ui/table.tsx';
import { Ago } from '../../ui/time.tsx';

export function Comments({ findingId }: { findingId: string }): ReactNode {
  const comments = useList('findings/{id}/comments', { id: findingId });
  const operator = useRole('operator');
  async function post({ text }: Fields): Promise<void> {
    await api('POST', 'findings/{id}/comments', { id: findingId, body: { text: text('text') } });
  }
  return (
    <Panel title="Comments">
      <Paged
        list={comments}
        noun="comment"
        empty={
          !operator && (
            <PanelBody>
              <p className="muted">None yet. Operators can comment.</p>
            </PanelBody>
          )
        }
      >
        {(rows) => (
          <Rows>
            {rows.toReversed().map(({ id, author, at, text }) => (
              <li key={id}>
                <p className="muted">
                  {author} · <Ago at={at} />
                </p>
                <p className="lines">{text}</p>
              </li>
            ))}
          </Rows>
        )}
      </Paged>
      {operator && (
        <PanelBody>
          <Form confirm="Comment" submit={post}>
            <Textarea
              name="text"
              aria-label="Comment"
              placeholder="Leave a note for the next person"
              required
              rows={2}
              maxLength={2000}
            />
          </Form>
        </PanelBody>
      )}
    </Panel>
  );
}
