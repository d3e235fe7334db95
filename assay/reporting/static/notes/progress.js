// A run's problems and notices. What a provider said stays as it is. notes.js explains the patterns.

export const PROGRESS = [
  ['{n} of the calls to "{}" failed. The first: {}', "对“{1}”的调用有 {0} 次失败。第一次：{2}"],
  [
    'The judge "{}" gave no verdict on {n} of the replies. The first: {}',
    "评判器“{0}”对 {1} 条回复未给出判定。第一条：{2}",
  ],
  [
    "The database's disk is full, so nothing more is asked. Free some space there, and the run goes on by itself. " +
      "Until then, the replies that have arrived are kept in memory.",
    "数据库所在的磁盘已满，因此暂停提问。腾出空间后，运行会自行继续。在此之前，已收到的回复保留在内存中。",
  ],
  [
    "The database cannot be used: {}. Mend that, then run the same command again.",
    "数据库无法使用：{0}。修复后再次运行同一命令。",
  ],
  [
    "The server trimmed the prompt: it read {n} tokens of at least {n}. " +
      "Raise its context length (in Ollama, OLLAMA_CONTEXT_LENGTH or the model's num_ctx), then run again.",
    "服务器截短了提示词：至少 {1} 个 token 中只读入了 {0} 个。请调大其上下文长度（Ollama 中为 OLLAMA_CONTEXT_LENGTH 或模型的 num_ctx），然后重新运行。",
  ],
  ["Judging is paused. {}", "评判已暂停。{0}"],
  [
    '{n} of the |queries to "{}"| were set aside or never came back. {t}',
    "发给“{1}”的提问有 {0} 个被搁置或没有返回。{2}",
  ],
  [
    '{n} of the |replies for the judge "{}"| were set aside or never came back. {t}',
    "交给评判器“{1}”的回复有 {0} 条被搁置或没有返回。{2}",
  ],
  ["The run's totals and its completion event were not stored. {t}", "运行的汇总和完成事件未能保存。{0}"],
  [
    "`assay set-aside list` shows what could not be handled; if it shows nothing, check that every service is " +
      "running. Then use `assay set-aside retry`, or run the same command again.",
    "`assay set-aside list` 会列出未能处理的消息；若为空，请检查各服务是否都在运行。然后使用 `assay set-aside retry`，或再次执行同一命令。",
  ],
  [
    "The run stopped at its budget: {n} of {n} is spent. Every reply is kept. " +
      "Run the same command with a higher --budget to go on.",
    "运行因达到预算而停止：预算 {1}，已花费 {0}。所有回复均已保留。调高 --budget 后执行同一命令即可继续。",
  ],
  [
    'Some calls to the {} "{}" timed out, were lost or reported no usage, so their cost is an estimate.',
    "对“{1}”（{0}）的部分调用超时、丢失或未报告用量，其成本为估计值。",
  ],
  [
    "{n} of the replies are reused from other runs and cost nothing: {}. The oldest is from {} UTC. " +
      "To ask the models again, start a new run without --reuse.",
    "有 {0} 条回复复用自其他运行，未产生费用：{1}。最早的一条来自 {2} UTC。若要重新提问，请开始新的运行，且不要加 --reuse。",
  ],
  [
    'Copied: {n} of the replies in "{}" were not asked for, |but copied from other runs. ' +
      "They show the models as they were then.",
    "复制：“{1}”中有 {0} 条回复并非本次提问所得，而是复制自其他运行，反映的是模型当时的表现。",
  ],
  [
    'Estimate: "{}" has not finished, so the scores of {m} are |estimates from a fair sample, {n} of {n} answers. ' +
      "Counts and coverage are the sample's.",
    "估计：“{0}”尚未完成，{1} 的得分是基于公平样本（{3} 条回答中的 {2} 条）的估计值。计数与覆盖率均为样本的。",
  ],
  [
    'No estimate: what "{}" has scored of {m} is not a fair sample of its items. |Finish the run.',
    "无法估计：“{0}”中 {1} 已计分的回答不是其题目的公平样本。请完成该运行。",
  ],
  [
    'The model behind "{}" has changed|: it is now {}, and was {} in the run "{}".',
    "“{0}”背后的模型已变更：现在是 {1}，在运行“{3}”中是 {2}。",
  ],
  [
    'The model behind "{}" has changed| within this run: its replies came from {}. Its score mixes them.',
    "“{0}”背后的模型在本次运行中发生了变更：回复来自 {1}，得分是它们的混合。",
  ],
  [
    "Sampling stopped after round {n}, with {n} of a full run's {n} answers: {t}.",
    "抽样在第 {0} 轮后停止，取得了完整运行 {2} 条回答中的 {1} 条：{3}。",
  ],
  ["its share of the calls is spent", "调用份额已用完"],
  ["{t}, and {t}. A higher --adaptive goes on from here", "{0}，{1}。调高 --adaptive 可从这里继续"],
  ["the decision is not settled", "决策尚未确定"],
  ["the precision is not reached", "尚未达到所需精度"],
  ["the scores are as precise as was asked", "得分已达到所需精度"],
  ["the decision is settled", "决策已确定"],
  [
    "the decision is still open, and more calls to these models would not settle it. It turns on a model that has " +
      "too few settled answers, or that the command does not name",
    "决策仍未确定，继续调用这些模型也无法确定。它取决于某个有定论的回答太少、或命令中未列出的模型",
  ],
  ["every theme and type is measured closely enough", "每个主题和题型都已测得足够精确"],
  ["these models have been asked every item", "这些模型已被问过所有题目"],
  [
    "Sampling stopped because none of the answers so far is settled as right or wrong, so more calls would show " +
      "nothing. If they are undecided, run the same command with a --judge that can grade them.",
    "抽样已停止：至今没有回答被判定为对或错，继续调用也无济于事。若它们无法判定，请换用能评判它们的 --judge 执行同一命令。",
  ],
  ['No answer of "{}" is settled, so the sample says nothing about it.', "“{0}”尚无回答有定论，样本无法说明它的水平。"],
];
