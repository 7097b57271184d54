import { Body, Controller, Param, Query } from '@nestjs/common';
import { pageOf, type Page } from '#contracts/page';
import {
  NewRule,
  RemovalPreview,
  Rule,
  RuleChange,
  RuleDraft,
  RulePreview,
  RuleQuery,
} from '#contracts/rule';
import { changeRule, createRule, previewRemoval, previewRule, removeRule } from '#features/rules/edit.job';
import { listRules } from '#features/rules/store';
import { Actor, Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';

@Controller('api/v1/rules')
export class RulesController {
  constructor(private readonly runtime: Runtime) {}

  @Route('GET', '', 'viewer', { summary: 'List ignore rules', returns: pageOf(Rule) })
  list(@Query({ schema: RuleQuery }) query: RuleQuery): Promise<Page<Rule>> {
    return listRules(this.runtime.db, this.runtime.config.ignore, query, new Date());
  }

  @Route('POST', 'preview', 'viewer', { summary: 'Show what a rule would hide', returns: RulePreview })
  preview(@Body({ schema: RuleDraft }) patterns: RuleDraft): Promise<RulePreview> {
    return previewRule(this.runtime.db, patterns);
  }

  @Route('GET', ':id/removal', 'viewer', {
    summary: 'Show what removing a rule would bring back',
    returns: RemovalPreview,
  })
  removal(@Param('id') id: string): Promise<RemovalPreview> {
    return previewRemoval(this.runtime, id);
  }

  @Route('POST', '', 'operator', { summary: 'Ignore findings until a date', returns: Rule, status: 201 })
  create(@Body({ schema: NewRule }) rule: NewRule, @Actor() actor: string): Promise<Rule> {
    return createRule(this.runtime, rule, actor);
  }

  @Route('PATCH', ':id', 'operator', { summary: "Change a rule's reason, owner or expiry", returns: Rule })
  change(
    @Param('id') id: string,
    @Body({ schema: RuleChange }) change: RuleChange,
    @Actor() actor: string,
  ): Promise<Rule> {
    return changeRule(this.runtime, id, change, actor);
  }

  @Route('DELETE', ':id', 'operator', { summary: 'Remove a rule', status: 204 })
  remove(@Param('id') id: string, @Actor() actor: string): Promise<void> {
    return removeRule(this.runtime, id, actor);
  }
}
