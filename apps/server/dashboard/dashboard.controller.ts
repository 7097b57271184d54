import { readFile } from 'node:fs/promises';
import { Controller, NotFoundException, Res } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { packagePath } from '#system/package-root';
import { Route } from '../http/route.ts';

@Controller()
@ApiExcludeController()
export class DashboardController {
  /** The dashboard does its own routing, and holds no data until it has logged in. */
  @Route('GET', '*', 'public', { summary: 'The dashboard' })
  async page(@Res() reply: FastifyReply): Promise<void> {
    if (/^\/(api|auth|assets)\//.test(reply.request.url)) {
      throw new NotFoundException('There is no such route. /api/v1/openapi.json lists them.');
    }
    const html = await readFile(packagePath('dist', 'web', 'index.html'), 'utf8');
    await reply.type('text/html; charset=utf-8').send(html.replaceAll('CSP_NONCE', reply.cspNonce.style));
  }
}
