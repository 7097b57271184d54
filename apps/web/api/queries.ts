import {
  keepPreviousData,
  useInfiniteQuery,
  useQuery,
  type UseInfiniteQueryResult,
  type UseQueryResult,
} from '@tanstack/react-query';
import { useParams } from 'react-router';
import type { Page } from '#contracts/page';
import { apiUrl, request, type Query } from './client.ts';

const PAGE_SIZE = 50;

export type List<Item> = UseInfiniteQueryResult<Item[]>;

/** Starts with the path's first segment, which is what the event stream names. */
function keyOf(path: string, query: Query): unknown[] {
  return [...path.split('/'), query];
}

export function useResource<Resource>(
  path: string,
  query: Query = {},
  enabled = true,
): UseQueryResult<Resource> {
  return useQuery({
    enabled,
    queryKey: keyOf(path, query),
    queryFn: () => request<Resource>('GET', apiUrl(path, query)),
  });
}

/** A list that grows a page at a time; `limit` is for the first. Rows stay in view while a changed filter loads. */
export function useList<Item>(path: string, query: Query = {}): List<Item> {
  return useInfiniteQuery({
    queryKey: [...keyOf(path, query), 'pages'],
    queryFn: ({ pageParam }) =>
      request<Page<Item>>(
        'GET',
        apiUrl(path, {
          limit: PAGE_SIZE,
          ...query,
          ...(pageParam && { limit: PAGE_SIZE, cursor: pageParam }),
        }),
      ),
    initialPageParam: '',
    getNextPageParam: (page) => page.nextCursor,
    select: ({ pages }) => pages.flatMap((page) => page.items),
    placeholderData: keepPreviousData,
  });
}

/** The path under `collection` of the thing whose id is in the page's address. */
export function usePathOf(collection: string): string {
  return `${collection}/${encodeURIComponent(useParams().id ?? '')}`;
}
