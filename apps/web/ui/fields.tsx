import { SimpleGrid, Textarea, TextInput, type TextareaProps, type TextInputProps } from '@mantine/core';
import { use, useState, type ReactNode } from 'react';
import { SessionContext } from '../api/session.ts';

const HOUR_MS = 3_600_000;

/** A submitted form's values, by the names of its inputs. */
export interface Fields {
  text: (name: string) => string;
  /** Undefined when it was left empty. */
  optional: (name: string) => string | undefined;
  lines: (name: string) => string[];
  /** A local date and time, as UTC. */
  time: (name: string) => string;
}

export function linesOf(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}

export function fieldsOf(form: HTMLFormElement): Fields {
  const data = new FormData(form);
  const text = (name: string): string => ((data.get(name) as string | null) ?? '').trim();
  return {
    text,
    optional: (name) => text(name) || undefined,
    lines: (name) => linesOf(text(name)),
    time: (name) => new Date(text(name)).toISOString(),
  };
}

/** As a `datetime-local` input writes it. */
function wallClock(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

interface DeadlineProps extends TextInputProps {
  /** How far ahead it starts. */
  hours: number;
  /** The present deadline, which it starts from while that is still ahead. */
  current?: string;
}

export function DeadlineField({ hours, current = '', ...input }: DeadlineProps): ReactNode {
  const [now] = useState(Date.now);
  const start = Date.parse(current) > now ? Date.parse(current) : now + hours * HOUR_MS;
  return (
    <TextInput
      type="datetime-local"
      required
      min={wallClock(now)}
      defaultValue={wallClock(start)}
      {...input}
    />
  );
}

export function OwnerField({ current, ...input }: TextInputProps & { current?: string | null }): ReactNode {
  const { name } = use(SessionContext);
  return (
    <TextInput
      name="owner"
      label="Owner"
      required
      maxLength={200}
      defaultValue={current ?? name}
      {...input}
    />
  );
}

export function NoteField(input: TextareaProps): ReactNode {
  return (
    <Textarea
      name="note"
      label="Note"
      rows={2}
      maxLength={2000}
      description="Kept in the audit log."
      {...input}
    />
  );
}

/** Fields side by side, or on a phone one above the other. */
export function FieldRow({ children }: { children: ReactNode }): ReactNode {
  return (
    <SimpleGrid minColWidth={190} autoFlow="auto-fit">
      {children}
    </SimpleGrid>
  );
}
