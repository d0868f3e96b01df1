const messageBytes = 500;

const vocabularySize = 30_000;
const syllables = 'ba co de fi gu ha jo ki le mo na pe qui ro sa ti un ver wo xy'.split(' ');
/** In one message of ten, so that paths and the scripts without spaces are searched too. */
const asides = ['src/auth.ts', '请帮我分析数据', '서버에서 확인'];

/** The word of a rank, where 1 is the commonest. Common words are short, as in any language. */
export function wordOf(rank: number): string {
  return Array.from((rank * syllables.length + (rank % 7)).toString(syllables.length))
    .map((digit) => syllables[parseInt(digit, syllables.length)])
    .join('');
}

const vocabulary = Array.from({ length: vocabularySize }, (_, rank) => wordOf(rank));

/** A message of `messageBytes`, whose words are as unevenly common as those of real text (Zipf's law). */
export function mailText(): string {
  let text = asides[Math.floor(Math.random() * asides.length * 10)] ?? 'Note:';
  const length = messageBytes - (Buffer.byteLength(text) - text.length);
  while (text.length < length) text += ` ${vocabulary[Math.floor(vocabularySize ** Math.random())]}`;
  return text.slice(0, length);
}
