import { Body, Controller, Query, Res, UnauthorizedException } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { LoginMethods, Session, TokenLogin } from '#contracts/access';
import { checkToken } from '#features/access/store';
import { Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';
import { requireCsrfHeader } from './access.guard.ts';
import { Authenticator, granted } from './authenticator.ts';
import { Oidc, PendingLogin } from './oidc.ts';

const LOGIN_ATTEMPTS = { rateLimit: { max: 20, timeWindow: '1 minute' } };
const PENDING_COOKIE = 'driftline_oidc';
const PENDING_LIFETIME_MS = 600_000;
const LoginQuery = z.object({ next: z.string().optional().describe('The dashboard path to return to') });

@Controller('auth')
export class LoginController {
  constructor(
    private readonly runtime: Runtime,
    private readonly authenticator: Authenticator,
    private readonly oidc: Oidc,
  ) {}

  @Route('GET', 'methods', 'public', { summary: 'List the ways to log in', returns: LoginMethods })
  methods(): LoginMethods {
    return { oidc: this.runtime.config.server.oidc !== undefined };
  }

  @Route('POST', 'token', 'public', { summary: 'Log a browser in with a token', returns: Session })
  @RouteConfig(LOGIN_ATTEMPTS)
  async token(
    @Body({ schema: TokenLogin }) body: TokenLogin,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Session> {
    requireCsrfHeader(reply.request);
    const { session, tokenId } = granted(await checkToken(this.runtime.db, body.token));
    await this.authenticator.logIn(reply, session, tokenId);
    return session;
  }

  @Route('POST', 'logout', 'public', { summary: "End a browser's login", status: 204 })
  async logOut(@Res({ passthrough: true }) reply: FastifyReply): Promise<void> {
    requireCsrfHeader(reply.request);
    await this.authenticator.logOut(reply);
  }

  @Route('GET', 'login', 'public', { summary: 'Begin single sign-on', status: 302 })
  @RouteConfig(LOGIN_ATTEMPTS)
  async begin(
    @Query({ schema: LoginQuery }) query: { next?: string },
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { url, pending } = await this.oidc.begin(this.ownUrl(reply.request, '/auth/callback'), query.next);
    const options = this.authenticator.cookieOptions(reply, PENDING_LIFETIME_MS);
    await reply
      .setCookie(PENDING_COOKIE, new URLSearchParams(pending).toString(), options)
      .redirect(url.href);
  }

  @Route('GET', 'callback', 'public', { summary: 'Finish single sign-on', status: 302 })
  @RouteConfig(LOGIN_ATTEMPTS)
  async finish(@Res() reply: FastifyReply): Promise<void> {
    const { request } = reply;
    const pending = PendingLogin.safeParse(
      Object.fromEntries(new URLSearchParams(request.cookies[PENDING_COOKIE])),
    );
    if (!pending.success)
      throw new UnauthorizedException(
        'This login took more than ten minutes, or began in another browser. Start again from the dashboard.',
      );
    await this.authenticator.logIn(
      reply,
      await this.oidc.finish(this.ownUrl(request, request.url), pending.data),
    );
    await reply.clearCookie(PENDING_COOKIE, { path: '/' }).redirect(pending.data.next);
  }

  private ownUrl(request: FastifyRequest, path: string): URL {
    return new URL(path, this.runtime.config.server.publicUrl ?? `${request.protocol}://${request.host}`);
  }
}
