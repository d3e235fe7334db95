// The built-in judges' reasons. A model's or a person's reason stays as written. notes.js explains the patterns.

const RULES = [
  ["The reply answers {}; the key is {}.", "回复的答案是 {0}，参考答案是 {1}。"],
  ["The reply was cut off before an answer.", "回复在给出答案前被截断。"],
  ["The label in the replies file.", "取自回复文件中的标注。"],
  ["The verdict of {}.", "取自 {0} 的判定。"],
  ["The log holds no reply.", "日志中没有回复。"],
  ["The request overflowed the model's context. {}", "请求超出了模型的上下文长度。{0}"],
  [
    "The whole reply is in the reasoning field, and it was not cut off. The server's reasoning parser probably does " +
      "not suit the model: change or remove it (in vLLM, --reasoning-parser), then ask again.",
    "整条回复都在推理字段中，且未被截断。服务器的推理解析器很可能与模型不匹配：请更换或去掉它（vLLM 中为 --reasoning-parser），再重新提问。",
  ],
  ["The reply has no label.", "该回复没有标注。"],
  ["The provider's moderation blocked it.", "被服务商的内容审核拦截。"],
  ["The reply is empty.", "回复为空。"],
  ["The stated answer is the reference.", "给出的答案就是参考答案。"],
  ["The answer is not exactly the reference.", "答案与参考答案不完全一致。"],
  ["The reply declines to answer.", "回复表示不作答。"],
  ["There is no reasoning to mark.", "没有可评分的推理过程。"],
  ["Rules cannot settle the call. Judge it with a model.", "规则无法判定这次工具调用，请用大模型评判。"],
  ["Rules cannot settle it. Judge it with a model or `lexical`.", "规则无法判定，请用大模型或 `lexical` 评判。"],
];

const WORDS = [
  [
    "Word overlap says nothing about more than {n} characters. Judge it with a model.",
    "超过 {0} 个字符时词汇重合没有意义，请用大模型评判。",
  ],
  [
    "Word overlap cannot check the form, precision or unit. Judge it with a model.",
    "词汇重合无法核对形式、精度或单位，请用大模型评判。",
  ],
  ["It is not plain which answer the reply gives. Judge it with a model.", "看不出回复给出的是哪个答案，请用大模型评判。"],
  ["The reply commits to no answer.", "回复没有给出明确的答案。"],
  ["The reply does not give {n} answers in order.", "回复没有按顺序给出 {0} 个答案。"],
  ["The answer is the reference.", "答案就是参考答案。"],
  ["The reply gives no answer.", "回复没有给出答案。"],
  ["The answer says yes or no as the reference does.", "答案的肯定或否定与参考答案一致。"],
  ["The answer says the opposite of the reference.", "答案与参考答案相反。"],
  ["The answer has the words of the reference and no others.", "答案的用词与参考答案完全相同。"],
  ["The answer's words are not those of the reference.", "答案的用词与参考答案不同。"],
  ["There is no reference to compare the answer with.", "没有可供比较的参考答案。"],
  ["The answer offers several candidates and settles on none.", "答案列出多个候选，却未确定一个。"],
  ["The answer has the formula of the reference.", "答案含有参考答案中的式子。"],
  ["The answer lacks the formula of the reference.", "答案缺少参考答案中的式子。"],
  ["The reference has no words to compare.", "参考答案中没有可比较的词语。"],
  ["The answer contains the reference.", "答案包含参考答案。"],
  ["The answer has {n}%| of the reference's key words.", "答案含有参考答案 {0}% 的关键词。"],
  ['Only one of the answer and the reference denies "{}".', "答案与参考答案中只有一方否定了“{0}”。"],
  ['The answer has "{}" where the reference has "{}".', "答案写的是“{0}”，而参考答案是“{1}”。"],
  ['The answer has "{}" where the reference has the opposite.', "答案写的是“{0}”，而参考答案与之相反。"],
  [`The answer lacks the reference's "{}".`, "答案缺少参考答案中的“{0}”。"],
];

const MEANING = [
  ["The answer {} |equals| the reference {}, at a relative tolerance of {n}.", "答案 {0} 等于参考答案 {1}（相对容差 {2}）。"],
  [
    "The answer {} |differs from| the reference {}, at a relative tolerance of {n}.",
    "答案 {0} 不等于参考答案 {1}（相对容差 {2}）。",
  ],
  ["The answer {} |equals| the reference {}.", "答案 {0} 等于参考答案 {1}。"],
  ["The answer {} |differs from| the reference {}.", "答案 {0} 不等于参考答案 {1}。"],
  ["The answer rewords the reference: {} rates them {n} alike.", "答案是参考答案的另一种说法：{0} 给出的相似度为 {1}。"],
  ["Blank {n}: {t}", "第 {0} 空：{1}"],
  ["Each blank entails its reference.", "每个空都蕴含其参考答案。"],
  ["The answer entails the reference (probability {n}).", "答案蕴含参考答案（概率 {0}）。"],
  ["The answer does not entail the reference (probability {n}).", "答案不蕴含参考答案（概率 {0}）。"],
];

const CALLS = [
  ["The reply was cut off before its last call.", "回复在最后一次调用之前被截断。"],
  ["The reply was cut off before a whole call.", "回复在给出完整调用之前被截断。"],
  ["The call is the reference.", "调用与参考答案一致。"],
  ["The reply does not name the reference's tool.", "回复没有提到参考答案中的工具。"],
  ["The reply makes no call.", "回复没有发起调用。"],
  ["Calls made: {n}. Calls in the reference: {n}.", "发起了 {0} 次调用，参考答案中有 {1} 次。"],
  ['A call of |"{}"| is missing.', "缺少对“{0}”的调用。"],
  ['The argument |"{}"| is given twice, with different values.', "参数“{0}”给出了两次，且取值不同。"],
  ['The argument |"{}"| differs from the reference.', "参数“{0}”与参考答案不同。"],
  ['The argument |"{}"| is missing.', "缺少参数“{0}”。"],
];

const FAULTS = [
  ["The provider's moderation blocked the judge.", "评判器被服务商的内容审核拦截。"],
  [
    "No readable verdict in {n} attempts. The last |was cut off; raise its max_tokens|.",
    "尝试 {0} 次均未得到可读的判定。最后一次被截断，请调高其 max_tokens。",
  ],
  ["No readable verdict in {n} attempts. The last |was {}.", "尝试 {0} 次均未得到可读的判定。最后一次是 {1}。"],
  ["No process mark. {}", "没有过程分。{0}"],
  ["The panel has no majority.| Votes: {}.", "评判团未形成多数意见。投票：{0}。"],
  ["The judge gave no reason.", "评判器未给出理由。"],
  ["The plugin gave no reason.", "插件未给出理由。"],
  ['The plugin "{}" gave no ruling.', "插件“{0}”未给出判定。"],
  ['The plugin "{}" raised {}.', "插件“{0}”抛出了 {1}。"],
];

export const VERDICTS = [...RULES, ...WORDS, ...MEANING, ...CALLS, ...FAULTS];
