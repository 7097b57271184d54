import {
  keepPreviousData,
  useInfiniteQuery,
  useQuery,
  type UseInfiniteQueryResult,
  type UseQueryResult,
} from '@tanstack/react-query';
import type { Page } from '#contracts/page';
import { request } from './client.ts';
import type { Answer, Given, GivenArgument, ItemOf, ListPath, PathOf } from './routes.ts';

const PAGE_SIZE = 50;

/** `total` is the length of the whole list, where the server counts it. */
export type Rows<Item> = Item[] & Pick<Page<Item>, 'total' | 'totalIsMinimum'>;
export type List<Item> = UseInfiniteQueryResult<Rows<Item>>;

/** Starts with the path's first segment, which is what the event stream names. */
function keyOf(path: string, given: unknown): unknown[] {
  return [...path.split('/'), given];
}

function rowsOf<Item>({ pages }: { pages: Page<Item>[] }): Rows<Item> {
  return Object.assign(
    pages.flatMap((page) => page.items),
    { total: pages[0]?.total, totalIsMinimum: pages[0]?.totalIsMinimum },
  );
}

export function useResource<Path extends PathOf<'GET'>>(
  path: Path,
  ...[given, enabled = true]: GivenArgument<'GET', Path> | [given: Given<'GET', Path>, enabled: boolean]
): UseQueryResult<Answer<'GET', Path>> {
  return useQuery({
    enabled: enabled === true,
    queryKey: keyOf(path, given ?? {}),
    queryFn: () => request<Answer<'GET', Path>>('GET', path, given as object | undefined),
  });
}

/** A list that grows a page at a time; `limit` is for the first. Rows stay in view while a changed filter loads. */
export function useList<Path extends ListPath>(
  path: Path,
  ...[given]: GivenArgument<'GET', Path>
): List<ItemOf<Path>> {
  return useInfiniteQuery({
    queryKey: [...keyOf(path, given ?? {}), 'pages'],
    queryFn: ({ pageParam }) =>
      request<Page<ItemOf<Path>>>('GET', path, {
        limit: PAGE_SIZE,
        ...given,
        ...(pageParam && { limit: PAGE_SIZE, cursor: pageParam }),
      }),
    initialPageParam: '',
    getNextPageParam: (page) => page.nextCursor,
    select: rowsOf,
    // Sharing would copy the rows without their total.
    structuralSharing: false,
    placeholderData: keepPreviousData,
  });
}
