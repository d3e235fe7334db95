// The notes and reasons of reports, profiles and portfolios. notes.js explains the patterns.

const FIGURES = [
  ["Accuracy", "准确率"],
  ["Corrected accuracy", "校正后准确率"],
  ["Short-answer scores", "简答题得分"],
  ["Calibration", "校准"],
  ["Decoupling", "解耦"],
  ["Marks", "推理题评分"],
  ["Difficulty", "难度"],
  ["Anisotropy", "各向异性"],
  ["Rank stability and anisotropy", "名次稳定性与各向异性"],
];

const REASONS = [
  ["coverage is below {n}%", "覆盖率低于 {0}%"],
  ["a model's {t}", "有模型的{0}"],
  ["{t}, so only the range is certain", "{0}，只能给出范围"],
  ["{t} in some themes", "部分主题的{0}"],
  ["{t} in some domain", "某个领域的{0}"],
  ["{t} in a theme, and each Diff depends on every theme", "某个主题的{0}，而每个 Diff 都依赖全部主题"],
  ["there are no answers", "没有回答"],
  ["a round is not finished", "有一轮抽样尚未完成"],
  ["no settled answer states a confidence", "已有定论的回答均未给出置信度"],
  ["AUROC needs both right and wrong answers that state a confidence", "AUROC 需要给出置信度的回答中既有对的也有错的"],
  ["most answers state no confidence, and the figures say nothing of those", "多数回答未给出置信度，各项指标不反映这些回答"],
  ["fewer than {n} items have a stated confidence, too few to rely on", "给出置信度的题目不足 {0} 道，结果不可靠"],
  ["{t}, and |AUROC needs both right and wrong answers that state a confidence", "{0}；且 AUROC 需要其中既有对的也有错的"],
  ["there are no short-answer items", "没有简答题"],
  ["the sample has no short-answer item", "样本中没有简答题"],
  ['"correct given attempted" needs an attempted answer', "“作答正确率”需要至少一个已作答的回答"],
  ["it needs {n} or more themes with both objective and short-answer items", "需要至少 {0} 个同时含客观题和简答题的主题"],
  ["the objective or the short-answer score is zero in every theme", "客观题或简答题得分在所有主题中均为零"],
  [
    "a theme has no Diff if the objective or the short-answer score is zero in all the others",
    "若客观题或简答题得分在其余主题中均为零，则该主题没有 Diff",
  ],
  ["themes without both objective and short-answer items are left out", "未同时含客观题和简答题的主题不计入"],
  [
    "the sample lacks a theme's objective or short-answer items, and each Diff depends on every theme",
    "样本缺少某个主题的客观题或简答题，而每个 Diff 都依赖全部主题",
  ],
  [
    "ReLE's strategy asks more where scores vary, so the items that all models share misstate the run",
    "ReLE 策略在得分波动大的地方多抽题，因此所有模型共有的题目不能代表整次运行",
  ],
  ["under {n}% of the answers have a reply", "已收到回复的回答不足 {0}%"],
  [
    "it takes {n} labels of a model's random sample, counted up to the first answer without one. " +
      "`assay sample` writes the answers that still need a label",
    "每个模型的随机样本需要 {0} 条标注，数到第一个未标注的回答为止。`assay sample` 可导出仍需标注的回答",
  ],
  [
    "under {n}% of the answers have a process mark, which takes a model as judge",
    "有过程分的回答不足 {0}%，过程分需要由大模型评判",
  ],
  ["in some themes or subthemes, under {n}% of the answers have them", "部分主题或子主题中，有评分的回答不足 {0}%"],
];

const REPORT = [
  ["The run has no answers, so nothing can be computed.", "本次运行没有回答，无法计算。"],
  ["No answer is settled, so nothing can be computed.", "尚无回答有定论，无法计算。"],
  [
    "The models did not answer the same items equally often, so their scores may not compare.",
    "各模型回答的题目或次数不同，得分未必可比。",
  ],
  [
    "the provider's own limit cut off {n}| of the replies, which are unsettled. Set --max-tokens, |" +
      "within what the model and its context window allow, and run again under a new --name",
    "有 {0} 条回复被服务商自身的长度限制截断，尚无定论。请在模型及其上下文窗口允许的范围内设置 --max-tokens，并换一个 --name 重新运行",
  ],
  [
    "over {n}%| of the replies were cut off before an answer and count as not correct. " +
      "A higher --max-tokens may raise the score",
    "超过 {0}% 的回复在给出答案前被截断，均不计为正确。调高 --max-tokens 可能提高得分",
  ],
  ["leaves out {n} of {n} items, which some model {t}", "{1} 道题中有 {0} 道未计入，因为有模型{2}"],
  ["has not settled", "的回答尚无定论"],
  ["was not given or has not settled", "未被问到或其回答尚无定论"],
  ["counts the {n} of {n} items that every model was asked", "只统计 {1} 道题中所有模型都被问到的 {0} 道"],
  ["no score where the sample has no answer, as happens in {n} of {n} themes", "样本未覆盖之处没有得分，涉及 {1} 个主题中的 {0} 个"],
  ["no score where the sample has no answer, as happens in {n} of {n} |types", "样本未覆盖之处没有得分，涉及 {1} 种题型中的 {0} 种"],
  ["a smaller sample tends to show a higher ECE, so compare the intervals", "样本越小 ECE 往往越高，请比较区间"],
  [
    "a smaller sample tends to show a higher 1 - cos, so models are not ranked by it",
    "样本越小 1 − cos 往往越高，因此不按它排名",
  ],
  [
    "Lapsed: {n} of the labels, whose item has since been corrected. `assay sample` writes those of the sample again.",
    "有 {0} 条标注因题目随后被更正而失效。`assay sample` 会重新导出其中属于样本的部分。",
  ],
  [
    "Left out to fit one message: {}. Ask for fewer models, or call StreamReport.",
    "为控制消息大小而省略：{0}。请减少模型数量，或调用 StreamReport。",
  ],
];

const PROFILE = [
  ["No answer is settled, so no score can be computed.", "尚无回答有定论，无法计算得分。"],
  [
    "The run is sampled: a model was asked {t} of the {n} items. Scores, shares and prices are weighted estimates, " +
      "and counts and usage are of real answers.",
    "本次运行为抽样运行：{1} 道题中，每个模型被问了 {0} 道。得分、比例和价格是加权估计，计数和用量来自实际回答。",
  ],
  ["{n}", "{0}"],
  ["{n} to {n}", "{0} 至 {1}"],
  ["{t} Intervals and tests allow for its stopping on a decision.", "{0}区间和检验已考虑因作出决策而提前停止。"],
  [
    "The samples of {m} miss some kinds of item, which get no score. Extend the run.",
    "{0} 的样本缺少某些类别的题目，这些类别没有得分。请扩大抽样。",
  ],
  [
    "Matrix: there are too many cells for one response. Choose some models with --model.",
    "矩阵：单元格太多，一次无法返回。请用 --model 选择部分模型。",
  ],
  ["Weak spots cannot be found with only one domain and one capability.", "只有一个领域和一种能力，无从寻找薄弱之处。"],
  [
    "Weak spots cannot be told from hard items without another model to compare.",
    "没有其他模型可比，无法区分是题目难还是模型弱。",
  ],
  ["Weak spots were not checked in {t}, where no other model has a score.", "有 {0}因其他模型没有得分，未检验是否薄弱。"],
  ["Weak spots were not checked in {t}, where {t}.", "有 {0}因{1}，未检验是否薄弱。"],
  ["{n} domain × capability cell", "{0} 个“领域 × 能力”单元格"],
  ["{n} domain × capability cell|s", "{0} 个“领域 × 能力”单元格"],
  [
    "A sample shows only large weak spots, so a model with none listed may still have some.",
    "抽样只能发现明显的薄弱之处，未列出不代表没有。",
  ],
  [
    "withheld, since sampling noise would inflate both, and most for the models asked least. " +
      "Extend the run to a full one",
    "不予给出，因为抽样误差会使两者偏高，被问得越少的模型越明显。请扩展为完整运行",
  ],
  ["they need two or more domains", "需要至少两个领域"],
  ["some domain has no settled answer", "某个领域尚无回答有定论"],
  ["z-scores need three or more models with a score in every domain", "z 分数需要至少三个在每个领域都有得分的模型"],
  [
    "Rank stability: it needs two or more models with a score in every domain.",
    "名次稳定性：需要至少两个在每个领域都有得分的模型。",
  ],
  ["Format compliance: no reply was checked against a format.", "格式遵循：没有回复接受过格式检查。"],
];

const PORTFOLIO = [
  [
    "A score from a sample of under {n} items is neither picked nor on the frontier. " +
      "The frontier takes the estimates as they are, so another sample may change it.",
    "样本不足 {0} 道题的得分不参与推荐，也不计入性价比前沿。前沿直接采用估计值，换一个样本可能不同。",
  ],
  ["No score for {m}: a weighted domain has no settled answer.", "{0} 没有得分：某个有权重的领域尚无回答有定论。"],
  [
    "Neither the best overall nor on the frontier, since {t}: {m}. " +
      "No lead is real while unsettled answers could put such a model ahead.",
    "因{0}，以下模型不参与推荐，也不计入性价比前沿：{1}。只要尚无定论的回答还可能让它们反超，任何领先都不算显著。",
  ],
  ["Best: no model is known to be within the price limit.", "推荐：没有已知价格在上限之内的模型。"],
  ["Best in {m}: {t}.", "{0} 中的最佳模型：{1}。"],
  ["no model| has 95% coverage", "没有模型的覆盖率达到 95%"],
  ["no model| within the price limit| has 95% coverage", "价格上限之内没有模型的覆盖率达到 95%"],
  ["{t} of a large enough sample", "{0} 且样本足够大"],
  [
    "No price for {m}. A model without one is off the frontier|. {t}",
    "缺少价格：{0}。没有价格的模型不计入性价比前沿。{1}",
  ],
  [
    "No price for {m}. A model without one is off the frontier| and outside the price limit|. " +
      "{t}",
    "缺少价格：{0}。没有价格的模型不计入性价比前沿，也不算在价格上限之内。{1}",
  ],
  [
    "Set input_price and output_price in assay.toml for a model that the run asks, " +
      "or use `assay portfolio --price MODEL=P`.",
    "可在 assay.toml 中为运行所调用的模型设置 input_price 和 output_price，或使用 `assay portfolio --price MODEL=P`。",
  ],
  [
    "Cost of {m}: it leaves out replies without usage. No price is derived from fewer than 95% of the replies.",
    "{0} 的成本不含缺少用量的回复。有用量的回复不足 95% 时不推算价格。",
  ],
  ["Groups: they leave out {m}, without a score at 95% coverage.", "分组：不含 {0}，因其没有覆盖率达到 95% 的得分。"],
  [
    "Groups: there are too many domains to give each. Choose some with --weight.",
    "分组：领域太多，无法逐一给出。请用 --weight 选择部分领域。",
  ],
  ["Groups: only the {n} largest are compared.", "分组：只比较最大的 {0} 个。"],
  [
    "Groups: a comparison needs two that have scores. Add one with --group NAME=M1,M2.",
    "分组：比较需要两个有得分的分组。可用 --group NAME=M1,M2 添加。",
  ],
];

const OF_FIGURES = FIGURES.flatMap(([english, chinese]) => [
  [`${english}|: {t}.`, `${chinese}：{0}。`],
  [`${english}| of {m}: {t}.`, `${chinese}（{0}）：{1}。`],
]);

export const ANALYTICS = [...OF_FIGURES, ...REASONS, ...REPORT, ...PROFILE, ...PORTFOLIO];
