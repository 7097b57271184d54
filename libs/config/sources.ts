import path from 'node:path';
import { HCP_HOST } from './sections/hcp.ts';
import type { Source } from './sections/sources.ts';
import type { Workspace } from './workspace.ts';

/** What a loaded source is called, and what tells it from every other. Holds no credentials. */
export function identifySource(source: Source): Omit<Workspace['source'], 'folder'> {
  if ('path' in source)
    return { kind: 'path', id: source.path, name: source.name ?? path.basename(source.path) };
  if ('hcp' in source) {
    return {
      kind: 'hcp',
      id: `hcp:${source.hostname ?? HCP_HOST}/${source.hcp}`,
      name: source.name ?? source.hcp,
    };
  }
  const url = source.git.replace(/(?<=:\/\/)[^/]*@/, '').replace(/(\.git)?\/*(\?.*)?$/, '');
  return {
    kind: 'git',
    id: source.ref ? `${url}#${source.ref}` : url,
    name: source.name ?? url.split(/[/:]/).at(-1) ?? url,
  };
}
