import { Button, Group, Textarea } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Comment } from '#contracts/triage';
import { useAction } from '../../api/action.ts';
import { api } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import { useRole } from '../../api/session.ts';
import { fieldsOf } from '../../ui/fields.tsx';
import { Panel, PanelBody, Rows } from '../../ui/panel.tsx';
import { Paged } from '../../ui/table.tsx';
import { Ago } from '../../ui/time.tsx';

export function Comments({ findingId }: { findingId: string }): ReactNode {
  const path = `findings/${findingId}/comments`;
  const comments = useList<Comment>(path);
  const operator = useRole('operator');
  const post = useAction(async (form: HTMLFormElement) => {
    await api('POST', path, { text: fieldsOf(form).text('text') });
    form.reset();
  });
  return (
    <Panel title="Comments">
      <Paged
        list={comments}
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
        <form
          onSubmit={(event) => {
            event.preventDefault();
            post.mutate(event.currentTarget);
          }}
        >
          <PanelBody>
            <Textarea
              name="text"
              aria-label="Comment"
              placeholder="Leave a note for the next person"
              required
              rows={2}
              maxLength={2000}
            />
            <Group justify="flex-end">
              <Button type="submit" loading={post.isPending}>
                Comment
              </Button>
            </Group>
          </PanelBody>
        </form>
      )}
    </Panel>
  );
}
