import type { Problem } from '#contracts/system';

export type Query = Record<string, string | number | boolean | undefined>;
type Method = 'GET' | 'POST' | 'PATCH' | 'DELETE';

export class ApiError extends Error {
  constructor(
    /** 0 where the server did not answer. */
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** `path` with the parameters that have a value. */
export function withQuery(path: string, query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return given.length > 0 ? `${path}?${search}` : path;
}

async function failure(response: Response): Promise<ApiError> {
  // A proxy in front of the server answers with a page of its own, not with a problem document.
  const problem = (await response.json().catch(() => null)) as Problem | null;
  return new ApiError(response.status, problem?.detail ?? `The server answered ${response.status}.`);
}

export async function request<Answer>(method: Method, url: string, body?: unknown): Promise<Answer> {
  const response = await fetch(url, {
    method,
    headers: { 'x-driftline-csrf': '1', ...(body !== undefined && { 'content-type': 'application/json' }) },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new ApiError(
      0,
      'Driftline does not answer. Check your connection, and that the daemon is running.',
    );
  });
  if (!response.ok) throw await failure(response);
  const text = await response.text();
  return (text === '' ? undefined : JSON.parse(text)) as Answer;
}

export function apiUrl(path: string, query?: Query): string {
  return withQuery(`/api/v1/${path}`, query);
}

export function api<Answer>(method: Method, path: string, body?: unknown): Promise<Answer> {
  return request(method, apiUrl(path), body);
}
