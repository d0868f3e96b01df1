import { resumeCases } from './resume-cases.ts';

resumeCases('claude-code');
