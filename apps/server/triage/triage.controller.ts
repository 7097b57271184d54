import { Body, Controller, Param, Query } from '@nestjs/common';
import { pageOf, PageQuery, type Page } from '#contracts/page';
import { Acceptance, Comment, NewComment, Triage, Triaged } from '#contracts/triage';
import { acceptFindings } from '#features/findings/accept.job';
import { addComment, listComments, triageFindings } from '#features/findings/triage.store';
import { Actor, Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';

@Controller('api/v1/findings')
export class TriageController {
  constructor(private readonly runtime: Runtime) {}

  @Route('POST', 'triage', 'operator', {
    summary: 'Acknowledge, assign, snooze or comment on findings',
    returns: Triaged,
  })
  triage(@Body({ schema: Triage }) triage: Triage, @Actor() actor: string): Promise<Triaged> {
    return triageFindings(this.runtime.db, triage, actor, new Date());
  }

  @Route('POST', 'accept', 'operator', {
    summary: 'Accept the values of findings until they change, or take that back',
    returns: Triaged,
  })
  accept(@Body({ schema: Acceptance }) acceptance: Acceptance, @Actor() actor: string): Promise<Triaged> {
    return acceptFindings(this.runtime, acceptance, actor);
  }

  @Route('GET', ':id/comments', 'viewer', { summary: "List a finding's comments", returns: pageOf(Comment) })
  comments(@Param('id') id: string, @Query({ schema: PageQuery }) query: PageQuery): Promise<Page<Comment>> {
    return listComments(this.runtime.db, id, query);
  }

  @Route('POST', ':id/comments', 'operator', {
    summary: 'Comment on a finding',
    returns: Comment,
    status: 201,
  })
  comment(
    @Param('id') id: string,
    @Body({ schema: NewComment }) { text }: NewComment,
    @Actor() actor: string,
  ): Promise<Comment> {
    return addComment(this.runtime.db, id, text, actor);
  }
}
