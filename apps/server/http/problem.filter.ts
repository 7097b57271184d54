import { STATUS_CODES } from 'node:http';
import { Catch, HttpException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Problem } from '#contracts/system';
import { ConflictError, messageOf, NotFoundError, UserError } from '#system/errors';
import type { Logger } from '#system/log';

/** Null for a fault of ours, whose message is not for the caller. */
function expectedStatus(error: unknown): number | null {
  if (error instanceof HttpException) return error.getStatus();
  if (error instanceof NotFoundError) return 404;
  if (error instanceof ConflictError) return 409;
  if (error instanceof UserError) return 400;
  // Fastify and its plug-ins refuse a request with a plain error that carries a status.
  const status = error instanceof Error && 'statusCode' in error ? Number(error.statusCode) : 500;
  return status < 500 ? status : null;
}

/** Answers every error as an RFC 9457 problem document. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(private readonly log: Logger) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const expected = expectedStatus(error);
    if (expected === null) this.log.error({ err: error }, 'A request failed');
    const status = expected ?? 500;
    const problem: Problem = {
      type: 'about:blank',
      title: STATUS_CODES[status] ?? 'Error',
      status,
      detail: expected === null ? "Something went wrong. The server's log has the cause." : messageOf(error),
    };
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    if (status === 401) reply.header('www-authenticate', 'Bearer');
    reply.status(status).type('application/problem+json').send(JSON.stringify(problem));
  }
}
