import { defineText } from '../language/define-text.ts';

// prettier-ignore
export const t = defineText('terminals', {
  tabs: ['Open terminals', '已打开的终端', '已開啟的終端機', '열린 터미널'],
  terminalOf: ['Terminal of {{name}}', '{{name}} 的终端', '{{name}} 的終端機', '{{name}}의 터미널'],
  addTerminal: ['Start another agent', '再启动一个智能体', '再啟動一個代理', '다른 에이전트 시작'],
  sideBySide: ['Side by side', '并排显示', '並排顯示', '나란히 보기'],
  connecting: ['Connecting…', '连接中…', '連線中…', '연결 중…'],
  stopped: ['Stopped by you', '已由你停止', '已由你停止', '사용자가 중지함'],
  signal: ['Ended by signal {{signal}}', '被信号 {{signal}} 终止', '被訊號 {{signal}} 終止', '{{signal}} 신호로 종료됨'],
  code: ['Exited with code {{code}}', '已退出，退出码 {{code}}', '已結束，結束代碼 {{code}}', '종료 코드 {{code}}(으)로 종료됨'],
  restart: ['Restart', '重启', '重新啟動', '다시 시작'],
  close: ['Close', '关闭', '關閉', '닫기'],
  noTerminal: ['{{name}} has no terminal here', '{{name}} 在这里没有终端', '{{name}} 在這裡沒有終端機', '{{name}}의 터미널이 여기에 없습니다'],
  noTerminalHint: ['Its mailbox still takes mail, but nothing can ring it. An agent that runs elsewhere gets its mail through “sconsole wait” or “sconsole mcp”.', '它的邮箱仍可收信，但无法为它响铃。在别处运行的智能体可通过“sconsole wait”或“sconsole mcp”收取邮件。', '它的信箱仍可收信，但無法為它響鈴。在別處執行的代理可透過「sconsole wait」或「sconsole mcp」收取郵件。', '메일은 계속 받지만 벨을 울릴 수는 없습니다. 다른 곳에서 실행되는 에이전트는 “sconsole wait” 또는 “sconsole mcp”로 메일을 받습니다.'],
  startAgain: ['Start it again', '再次启动', '再次啟動', '다시 시작'],
  openInbox: ['Open its inbox', '打开其收件箱', '開啟其收件匣', '받은편지함 열기'],
  elsewhere: ['{{name}} runs on {{machine}}', '{{name}} 运行在 {{machine}} 上', '{{name}} 在 {{machine}} 上執行', '{{name}}은(는) {{machine}}에서 실행됩니다'],
  elsewhereHint: ['Its terminal stays there. You can mail it, and {{owner}} decides whether it may act.', '它的终端只在那台机器上。你可以给它发邮件，由 {{owner}} 决定它能否照办。', '它的終端機只在那台機器上。你可以寄信給它，由 {{owner}} 決定它能否照辦。', '터미널은 그 머신에만 있습니다. 메일을 보낼 수 있으며 실행 여부는 {{owner}}이(가) 결정합니다.'],
  ownElsewhereHint: ['Its terminal stays there. It is your own, so your mail needs no approval.', '它的终端只在那台机器上。它属于你，因此你的邮件无需批准。', '它的終端機只在那台機器上。它屬於你，因此你的郵件無需核准。', '터미널은 그 머신에만 있습니다. 내 에이전트이므로 메일에 승인이 필요 없습니다.'],
  ourMail: ['Open your mail with it', '打开往来邮件', '開啟往來郵件', '주고받은 메일 열기'],
  none: ['No terminal is open', '没有打开的终端', '沒有開啟的終端機', '열린 터미널이 없습니다'],
  noneHint: ['Agents that you start on your computer show here.', '在电脑上启动的智能体会显示在这里。', '在電腦上啟動的代理會顯示在這裡。', '컴퓨터에서 시작한 에이전트가 여기에 표시됩니다.'],
  range: ['{{first}}–{{last}} of {{total}}', '{{first}}–{{last}} / {{total}}', '{{first}}–{{last}} / {{total}}', '{{first}}–{{last}} / {{total}}'],
  previous: ['Previous terminals', '上一组终端', '上一組終端機', '이전 터미널'],
  next: ['Next terminals', '下一组终端', '下一組終端機', '다음 터미널'],
});
