import { Injectable, type INestApplication } from '@nestjs/common';
import { DocumentBuilder, SwaggerModule, type OpenAPIObject } from '@nestjs/swagger';
import manifest from '#manifest' with { type: 'json' };

/** The OpenAPI document, made when it is first asked for. */
@Injectable()
export class ApiDocument {
  private app: INestApplication | undefined;
  private document: OpenAPIObject | undefined;

  describe(app: INestApplication): void {
    this.app = app;
  }

  read(): OpenAPIObject {
    if (!this.app) throw new Error('The application has not started.');
    const heading = new DocumentBuilder()
      .setTitle('Driftline')
      .setDescription('Each operation names the least role that may call it in x-access.')
      .setVersion(manifest.version)
      .addBearerAuth({ type: 'http', bearerFormat: 'token' });
    return (this.document ??= SwaggerModule.createDocument(this.app, heading.build()));
  }
}
