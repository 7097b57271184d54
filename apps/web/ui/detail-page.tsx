import type { ComponentType, ReactNode } from 'react';
import { useParams } from 'react-router';
import { useResource } from '../api/queries.ts';
import type { Answer, PathOf } from '../api/routes.ts';
import { Loaded } from './states.tsx';

/** The page of one thing, which it reads from `path` with the id in the page's address. */
export function detailPage<Path extends PathOf<'GET'> & `${string}/{id}`>(
  path: Path,
  view: (loaded: Answer<'GET', Path>) => ReactNode,
): ComponentType {
  return function DetailPage(): ReactNode {
    const query = useResource<Path>(path, ...([{ id: useParams().id ?? '' }] as never));
    return <Loaded query={query}>{view}</Loaded>;
  };
}
