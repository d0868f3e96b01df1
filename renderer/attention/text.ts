import { defineText } from '../language/define-text.ts';

// prettier-ignore
export const t = defineText('attention', {
  title: ['Needs you', '需要你处理', '需要你處理', '확인 필요'],
  nothing: ['Nothing needs you', '没有需要你处理的事', '沒有需要你處理的事', '확인할 일이 없습니다'],
  allow: ['Allow notifications', '允许通知', '允許通知', '알림 허용'],
  goTo: ['Go to it', '前往', '前往', '이동'],
  read: ['Read', '阅读', '閱讀', '읽기'],
  seeWhy: ['See why', '查看原因', '查看原因', '이유 보기'],
  resume: ['Resume', '恢复', '恢復', '재개'],
  menu: ['{{name}} is asking you something', '{{name}} 正在等你回答', '{{name}} 正在等你回答', '{{name}}이(가) 응답을 기다립니다'],
  crashed: ['{{name}} crashed', '{{name}} 已崩溃', '{{name}} 已當機', '{{name}}이(가) 비정상 종료되었습니다'],
  'mail-held': ['Mail for {{name}} has been held a long time', '{{name}} 的邮件已搁置很久', '{{name}} 的郵件已擱置很久', '{{name}}의 메일이 오래 보류되었습니다'],
  'screen-unknown': ['The screen of {{name}} is not recognised', '无法识别 {{name}} 的屏幕', '無法辨識 {{name}} 的畫面', '{{name}}의 화면을 인식할 수 없습니다'],
  'ring-ignored': ['{{name}} was rung but left its mail', '{{name}} 收到响铃但未处理邮件', '{{name}} 收到響鈴但未處理郵件', '{{name}}이(가) 벨을 받고도 메일을 처리하지 않았습니다'],
  'ring-failed': ['Rings are not reaching {{name}}', '响铃未能送达 {{name}}', '響鈴未能送達 {{name}}', '벨이 {{name}}에게 전달되지 않습니다'],
  'loop-paused': ['{{name}} is paused after many rings', '{{name}} 因响铃过多已暂停', '{{name}} 因響鈴過多已暫停', '벨이 너무 많아 {{name}}이(가) 일시 중지되었습니다'],
  'coordinator-down': ['The coordinator {{name}} is not running', '协调者 {{name}} 未在运行', '協調者 {{name}} 未在執行', '코디네이터 {{name}}이(가) 실행 중이 아닙니다'],
  'unattended-mail': ['{{name}} has mail and cannot be rung', '{{name}} 有邮件，但无法响铃', '{{name}} 有郵件，但無法響鈴', '{{name}}에게 메일이 있지만 벨을 울릴 수 없습니다'],
  'mail-for-you': ['You have mail', '你有新邮件', '你有新郵件', '새 메일이 있습니다'],
  review: ['Review', '查看', '查看', '검토'],
  see: ['See it', '查看', '查看', '보기'],
  onMachine: ['{{what}} (on {{machine}})', '{{what}}（在 {{machine}} 上）', '{{what}}（在 {{machine}} 上）', '{{what}} ({{machine}})'],
  approval: ['Mail from {{peer}} to {{name}} needs your approval', '{{peer}} 发给 {{name}} 的邮件需要你批准', '{{peer}} 寄給 {{name}} 的郵件需要你核准', '{{peer}}이(가) {{name}}에게 보낸 메일에 승인이 필요합니다'],
  question: ['{{name}} asks for your permission', '{{name}} 请求你的许可', '{{name}} 請求你的許可', '{{name}}이(가) 허락을 요청합니다'],
  'approval-awaited': ['Mail from {{name}} to {{peer}} awaits its owner’s approval', '{{name}} 发给 {{peer}} 的邮件正等待对方批准', '{{name}} 寄給 {{peer}} 的郵件正等待對方核准', '{{name}}이(가) {{peer}}에게 보낸 메일이 상대의 승인을 기다립니다'],
  'team-link': ['The link to the team hub is down', '与团队中枢的连接已中断', '與團隊中樞的連線已中斷', '팀 허브와의 연결이 끊어졌습니다'],
});
