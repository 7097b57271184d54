import { Req, Body, Controller, Param, Query } from '@nestjs/common';
import { ApiToken, CreatedToken, NewToken, Session } from '#contracts/access';
import { pageOf, PageQuery, type Page } from '#contracts/page';
import { createToken, listTokens, revokeToken } from '#features/access/store';
import { recordAudit } from '#features/audit/store';
import { type AuthenticatedRequest, Actor, Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';

@Controller('api/v1')
export class TokensController {
  constructor(private readonly runtime: Runtime) {}

  @Route('GET', 'session', 'viewer', { summary: 'Say who is calling', returns: Session })
  session(@Req() request: AuthenticatedRequest): Session | undefined {
    return request.session;
  }

  @Route('GET', 'tokens', 'admin', { summary: 'List API tokens', returns: pageOf(ApiToken) })
  list(@Query({ schema: PageQuery }) query: PageQuery): Promise<Page<ApiToken>> {
    return listTokens(this.runtime.db, query);
  }

  @Route('POST', 'tokens', 'admin', { summary: 'Create an API token', returns: CreatedToken, status: 201 })
  create(@Body({ schema: NewToken }) body: NewToken, @Actor() actor: string): Promise<CreatedToken> {
    return this.runtime.db.$transaction(async (db) => {
      await recordAudit(db, { actor, action: 'token.create', subject: body.name, detail: body });
      return createToken(db, actor, body);
    });
  }

  @Route('DELETE', 'tokens/:id', 'admin', { summary: 'Revoke a token and its logins', status: 204 })
  async revoke(@Param('id') id: string, @Actor() actor: string): Promise<void> {
    await this.runtime.db.$transaction(async (db) => {
      const token = await revokeToken(db, id);
      await recordAudit(db, { actor, action: 'token.revoke', subject: token.name });
    });
  }
}
