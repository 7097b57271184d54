// GitHub and GitLab on loopback, over a real git remote. Requests are checked against their published API descriptions.
import { createVerify } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { z } from 'zod';
import { packagePath } from '#system/package-root';
import { tempFolder } from './folders.ts';
import { gitBackend } from './git-server.ts';
import { serveLoopback, type Answer, type Call } from './loopback.ts';

export const FORGE_TOKEN = 'token-that-may-push-0123456789';
export const PROJECT = 'acme/infra';

const [GITHUB, GITLAB] = ['github', 'gitlab'].map(
  (name) =>
    JSON.parse(readFileSync(packagePath('test', 'fixtures', 'forges', `${name}.json`), 'utf8')).operations,
);

export interface Request {
  number: number;
  head: string;
  base: string;
  title: string;
  body: string;
  state: 'open' | 'closed' | 'merged';
  comments: string[];
}

function checked(operations: any[], { method, url, body }: Call) {
  const pattern = (template: string) => new RegExp(`^/api/v[34]${template.replaceAll(/\{\w+\}/g, '[^/]+')}$`);
  const operation = operations.find(
    (one: any) => one.method === method && pattern(one.path).test(url.pathname),
  );
  if (!operation) throw new Error(`The API has no ${method} ${url.pathname}`);
  for (const [name, value] of url.searchParams) z.fromJSONSchema(operation.query[name]).parse(value);
  if (!operation.body) return {};
  return z
    .fromJSONSchema({ ...operation.body, additionalProperties: false })
    .parse(JSON.parse(body.toString())) as any;
}

/** `workTree` is pushed to it as `main`, and gets it as its origin. `appKey` is a GitHub App's public key. */
export async function startForge(workTree: string, appKey?: string) {
  const folder = tempFolder();
  const bare = path.join(folder, PROJECT);
  const git = async (...args: string[]) => (await execa('git', args, { cwd: bare })).stdout;
  await execa('git', ['clone', '--quiet', '--bare', workTree, bare]);
  await git('config', 'http.receivepack', 'true');
  const requests: Request[] = [];

  async function open(head: string, base: string, title: string, body: string) {
    for (const branch of [head, base]) await git('rev-parse', '--verify', `refs/heads/${branch}`);
    if (requests.some((one) => one.head === head && one.state === 'open'))
      throw new Error('One is open already');
    return requests[
      requests.push({ number: requests.length + 1, head, base, title, body, state: 'open', comments: [] }) - 1
    ]!;
  }
  const openOn = (head?: string | null) =>
    requests.filter((one) => one.state === 'open' && one.head === head);

  async function gitHub(call: Call): Promise<Answer> {
    const given = checked(GITHUB, call);
    const { pathname, searchParams } = call.url;
    const token = call.headers.authorization?.split(' ')[1] ?? '';
    if (/\/(installation|access_tokens)$/.test(pathname)) {
      const [head, claims, signature = ''] = token.split('.');
      if (!createVerify('RSA-SHA256').update(`${head}.${claims}`).verify(appKey!, signature, 'base64url'))
        return [401, {}];
      return call.method === 'GET' ? [200, { id: 7 }] : [201, { token: FORGE_TOKEN }];
    }
    if (token !== FORGE_TOKEN) return [401, { message: 'Bad credentials' }];
    if (!pathname.startsWith(`/api/v3/repos/${PROJECT}/`)) return [404, { message: 'Not Found' }];
    const shown = ({ number, state }: Request) => ({
      ...{
        number,
        html_url: `${server.origin}/${PROJECT}/pull/${number}`,
        state: state === 'open' ? 'open' : 'closed',
      },
      merged_at: state === 'merged' ? '2027-01-02T00:00:00Z' : null,
    });
    const request = requests[Number(/\/(\d+)/.exec(pathname)?.[1]) - 1];
    if (!request && call.method === 'GET')
      return [200, openOn(searchParams.get('head')?.split('acme:')[1]).map(shown)];
    if (!request) return [201, shown(await open(given.head, given.base, given.title, given.body))];
    if (call.method === 'POST') return [201, { id: request.comments.push(given.body) }];
    return [200, shown(Object.assign(request, given))];
  }

  async function gitLab(call: Call): Promise<Answer> {
    const { method, url, headers } = call;
    if (headers['private-token'] !== FORGE_TOKEN) return [401, { message: '401 Unauthorized' }];
    const [, rest] = url.pathname.split(`/api/v4/projects/${encodeURIComponent(PROJECT)}/merge_requests`);
    if (rest === undefined) return [404, { message: '404 Project Not Found' }];
    const given = checked(GITLAB, call);
    const shown = ({ number, state }: Request) => ({
      ...{
        iid: number,
        web_url: `${server.origin}/${PROJECT}/-/merge_requests/${number}`,
        source_project_id: 1,
        target_project_id: 1,
      },
      state: state === 'open' ? 'opened' : state,
    });
    const request = requests[Number(/\d+/.exec(rest)?.[0]) - 1];
    if (!request && method === 'GET') return [200, openOn(url.searchParams.get('source_branch')).map(shown)];
    if (!request)
      return [
        201,
        shown(await open(given.source_branch, given.target_branch, given.title, given.description)),
      ];
    if (method === 'POST') return [201, { id: request.comments.push(given.body) }];
    if (given.state_event === 'close') request.state = 'closed';
    if (given.title) Object.assign(request, { title: given.title, body: given.description });
    return [200, shown(request)];
  }

  const server = await serveLoopback((call) => {
    if (call.url.pathname.startsWith('/api/v3/')) return gitHub(call);
    if (call.url.pathname.startsWith('/api/v4/')) return gitLab(call);
    const isPush = call.url.href.includes('git-receive-pack');
    const given = Buffer.from(call.headers.authorization?.slice(6) ?? '', 'base64').toString();
    return isPush && !given.endsWith(`:${FORGE_TOKEN}`) ? [403] : gitBackend(folder, call);
  });
  onTestFinished(server.stop);
  const remote = `${server.origin}/${PROJECT}.git`;
  await execa('git', ['remote', 'add', 'origin', remote], { cwd: workTree });

  return {
    url: server.origin,
    remote,
    bare,
    requests,
    git,
    /** A commit by a person, on top of a branch. */
    async commitOn(branch: string) {
      const person = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
      const commit = await git(...person, 'commit-tree', `${branch}^{tree}`, '-p', branch, '-m', 'By hand');
      await git('update-ref', `refs/heads/${branch}`, commit);
      return commit;
    },
    refusePushes(isRefused: boolean) {
      writeFileSync(path.join(bare, 'hooks', 'pre-receive'), `#!/bin/sh\nexit ${Number(isRefused)}\n`, {
        mode: 0o755,
      });
    },
  };
}
