import { once } from 'node:events';
import Provider from 'oidc-provider';
import { freePort } from './lab.ts';

/**
 * A real OpenID provider on loopback. Its login form (`input[name=login]`, `input[name=password]`, then a
 * consent button) takes any password, and puts the user in the one group that has the user's name.
 */
export async function startOidc(dashboardUrl: string) {
  const port = await freePort();
  const issuer = `http://127.0.0.1:${port}`;
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: 'driftline',
        client_secret: 'oidc-secret',
        redirect_uris: [`${dashboardUrl}/auth/callback`],
      },
    ],
    claims: { email: ['email'], profile: ['name'], groups: ['groups'] },
    cookies: { keys: ['cookie-key-of-the-test'] },
    findAccount: (_: unknown, id: string) => ({
      accountId: id,
      claims: () => ({ sub: id, email: `${id}@example.com`, groups: [id] }),
    }),
  });
  // Its built-in pages link a web font, which a browser would try to fetch.
  provider.use(async (context: any, next: () => Promise<void>) => {
    await next();
    if (typeof context.body === 'string') context.body = context.body.replaceAll(/@import url\(.*?\);/g, '');
  });
  const server = provider.listen(port, '127.0.0.1');
  await once(server, 'listening');
  return {
    /** For `server.oidc` in driftline.yaml. Log in as `readers`, `on-call` or `platform`. */
    settings: {
      issuer,
      clientId: 'driftline',
      clientSecret: 'oidc-secret',
      roles: { viewer: ['readers'], operator: ['on-call'], admin: ['platform'] },
    },
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}
