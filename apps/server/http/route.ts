import {
  applyDecorators,
  createParamDecorator,
  HttpCode,
  RequestMapping,
  RequestMethod,
  SetMetadata,
  type ExecutionContext,
} from '@nestjs/common';
import { ApiBearerAuth, ApiExtension, ApiOperation, ApiResponse, getSchemaPath } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';
import type { Role, Session } from '#contracts/access';
import { PROBLEM_TYPE } from './problem.filter.ts';

export const ACCESS = 'access';
/** `public` is for a route that needs no login, or checks a signature of its own. */
export type Access = Role | 'public';

interface RouteOptions {
  summary: string;
  returns?: z.ZodType;
  /** The media type of an answer that is not JSON. */
  text?: string;
  status?: number;
}

/** Declares a route, who may call it and its documentation. A handler without it is refused to everyone. */
export function Route(
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE',
  path: string,
  access: Access,
  { summary, returns, text, status = 200 }: RouteOptions,
): MethodDecorator {
  return applyDecorators(
    RequestMapping({ method: RequestMethod[method], path }),
    HttpCode(status),
    SetMetadata(ACCESS, access),
    ApiOperation({ summary }),
    ApiExtension('x-access', access),
    ApiResponse({
      status,
      description: summary,
      standardSchema: returns,
      ...(text && { content: { [text]: { schema: { type: 'string' } } } }),
    }),
    ApiResponse({
      status: 'default',
      description: 'A problem document',
      content: { [PROBLEM_TYPE]: { schema: { $ref: getSchemaPath('Problem') } } },
    }),
    ...(access === 'public' ? [] : [ApiBearerAuth()]),
  );
}

export type AuthenticatedRequest = FastifyRequest & { session?: Session };

/** The caller's name, for the audit log. */
export const Actor = createParamDecorator(
  (_: unknown, context: ExecutionContext) =>
    context.switchToHttp().getRequest<AuthenticatedRequest>().session?.name,
);
