import {
  BellOff,
  CirclePause,
  Clock,
  Crown,
  EyeOff,
  ListChecks,
  Mail,
  MailWarning,
  OctagonX,
  type LucideIcon,
} from 'lucide-react';
import type { AttentionItem } from '#shared/contracts/host.ts';
import { call } from '../connection/call.ts';
import { attempt } from '../controls/failures.tsx';
import { showDecisions } from '../doorbell/timeline-state.ts';
import { showAgent, showDetails } from '../layout/navigation.ts';
import { t } from './text.ts';

interface Action {
  label: () => string;
  run: (agent: number) => void;
}

const goTo: Action = { label: () => t('goTo'), run: showAgent };
const read: Action = { label: () => t('read'), run: (agent) => showDetails(agent, 'inbox') };
const seeWhy: Action = { label: () => t('seeWhy'), run: (agent) => showDecisions(agent) };
const resume: Action = {
  label: () => t('resume'),
  run: (agent) => attempt(call('POST /api/doorbell/resume', { agent })),
};

/** Each kind's words stand under its name in text.ts. */
export const attentionKinds: Record<AttentionItem['kind'], { icon: LucideIcon; action: Action }> = {
  menu: { icon: ListChecks, action: goTo },
  crashed: { icon: OctagonX, action: goTo },
  'mail-held': { icon: Clock, action: seeWhy },
  'screen-unknown': { icon: EyeOff, action: seeWhy },
  'ring-ignored': { icon: BellOff, action: goTo },
  'ring-failed': { icon: BellOff, action: seeWhy },
  'loop-paused': { icon: CirclePause, action: resume },
  'coordinator-down': { icon: Crown, action: goTo },
  'unattended-mail': { icon: MailWarning, action: read },
  'mail-for-you': { icon: Mail, action: read },
};
