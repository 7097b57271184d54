import { Button, EmptyState, Skeleton, Stack } from '@mantine/core';
import { IconInbox, IconPlugConnectedX, IconZoomQuestion, type Icon } from '@tabler/icons-react';
import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { ApiError } from '../api/client.ts';

interface EmptyProps {
  title: string;
  icon?: Icon;
  action?: ReactNode;
  /** What to do about it. */
  children: ReactNode;
}

export function Empty({ title, icon: Shape = IconInbox, action, children }: EmptyProps): ReactNode {
  return (
    <EmptyState
      size="xs"
      px="md"
      py={36}
      icon={<Shape stroke={1.5} aria-hidden />}
      title={title}
      description={children}
    >
      {action && <EmptyState.Actions>{action}</EmptyState.Actions>}
    </EmptyState>
  );
}

export function Loading(): ReactNode {
  return (
    <Stack component="output" p="md" gap="md" aria-busy aria-label="Loading">
      {['45%', '80%', '65%'].map((width) => (
        <Skeleton key={width} height={12} width={width} opacity={0.5} />
      ))}
    </Stack>
  );
}

export function NotFound({ children }: { children: string }): ReactNode {
  return (
    <Empty
      title="Not found"
      icon={IconZoomQuestion}
      action={
        <Button component={Link} to="/">
          Go to the overview
        </Button>
      }
    >
      {children} Check the link, or press Ctrl K to search.
    </Empty>
  );
}

export function Failure({ error, retry }: { error: Error; retry: () => unknown }): ReactNode {
  if (error instanceof ApiError && error.status === 404) return <NotFound>{error.message}</NotFound>;
  return (
    <div role="alert">
      <Empty
        title="This could not be loaded"
        icon={IconPlugConnectedX}
        action={<Button onClick={() => void retry()}>Try again</Button>}
      >
        {error.message}
      </Empty>
    </div>
  );
}

interface LoadedProps<Data> {
  query: Pick<UseQueryResult<Data>, 'data' | 'error'> & { refetch: () => unknown };
  children: (data: Data) => ReactNode;
}

/** Data stays in view when a refresh fails; the shell says that it is out of date. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Failure error={query.error} retry={query.refetch} /> : <Loading />;
}
