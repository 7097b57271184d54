import 'reflect-metadata';
import { Module, type DynamicModule, type LoggerService } from '@nestjs/common';
import { APP_GUARD, NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyError, FastifyReply } from 'fastify';
import type { Logger } from '#system/log';
import { packagePath } from '#system/package-root';
import { AccessGuard } from './access/access.guard.ts';
import { Authenticator } from './access/authenticator.ts';
import { ApiModule } from './api.module.ts';
import { harden } from './http/harden.ts';
import { ProblemFilter, sendProblem } from './http/problem.filter.ts';
import { Runtime } from './runtime/runtime.ts';
import { SchedulerModule } from './scheduler/scheduler.module.ts';
import { ApiDocument } from './system/api-document.ts';
import { HealthController } from './system/health.controller.ts';

export type ProcessRole = 'all' | 'api' | 'worker';

const BODY_LIMIT_BYTES = 5 * 1024 * 1024;
const UPLOAD_LIMIT_MS = 60_000;

@Module({})
class AppModule {}

export async function appModule(runtime: Runtime, role: ProcessRole): Promise<DynamicModule> {
  const worker = role === 'api' ? [] : [(await import('./worker/worker.module.ts')).WorkerModule];
  return {
    module: AppModule,
    global: true,
    imports: [SchedulerModule, ...(role === 'worker' ? [] : [ApiModule]), ...worker],
    controllers: [HealthController],
    providers: [
      { provide: Runtime, useValue: runtime },
      Authenticator,
      { provide: APP_GUARD, useClass: AccessGuard },
    ],
    exports: [Runtime, Authenticator],
  };
}

function nestLogger(log: Logger): LoggerService {
  return {
    log: (message: unknown) => log.debug(message),
    warn: (message: unknown) => log.warn(message),
    error: (message: unknown) => log.error(message),
  };
}

/** A worker serves only the health checks. */
export async function createApplication(
  runtime: Runtime,
  role: ProcessRole,
): Promise<NestFastifyApplication> {
  const { trustedProxies } = runtime.config.server;
  const adapter = new FastifyAdapter({
    bodyLimit: BODY_LIMIT_BYTES,
    requestTimeout: UPLOAD_LIMIT_MS,
    // A workspace's name can stand in a path.
    routerOptions: { maxParamLength: 2000 },
    // An address that cannot be decoded reaches no route, and so no filter.
    frameworkErrors: (error: FastifyError, _: unknown, reply: FastifyReply) =>
      sendProblem(reply, error.statusCode ?? 400, error.message),
    trustProxy: trustedProxies.length > 0 && trustedProxies,
    forceCloseConnections: true,
  });
  const app = await NestFactory.create<NestFastifyApplication>(await appModule(runtime, role), adapter, {
    logger: nestLogger(runtime.log),
    rawBody: true,
    abortOnError: false,
  });
  await harden(app, runtime);
  app.useGlobalFilters(new ProblemFilter(runtime.log));
  if (role !== 'worker') {
    // Their names hold a digest of their content.
    const caching = { maxAge: '1y', immutable: true };
    app.useStaticAssets({
      root: packagePath('dist', 'web', 'assets'),
      prefix: '/assets/',
      preCompressed: true,
      ...caching,
    });
    app.get(ApiDocument).describe(app);
  }
  return app;
}
