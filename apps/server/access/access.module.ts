import { Module } from '@nestjs/common';
import { LoginController } from './login.controller.ts';
import { Oidc } from './oidc.ts';
import { TokensController } from './tokens.controller.ts';

@Module({ controllers: [LoginController, TokensController], providers: [Oidc] })
export class AccessModule {}
