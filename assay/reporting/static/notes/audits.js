// The notes and reasons of comparisons, audits, labels and item health. notes.js explains the patterns.

const COMPARISONS = [
  ['The run "{}" is {t}, so these figures may change.', "运行“{0}”{1}，这些数字可能改变。"],
  ["queued", "正在排队"],
  ["running", "正在进行"],
  ["incomplete", "未完成"],
  ["cancelling", "正在取消"],
  ["cancelled", "已取消"],
  ["interrupted", "已中断"],
  ["A comparison needs two models. Name another model, or a second run.", "对比需要两个模型。请再指定一个模型或另一次运行。"],
  [
    "With unequal repeats, scores can differ from a report's: here each item counts once.",
    "重复次数不等时，得分可能与报告不同：这里每道题只计一次。",
  ],
  [
    "A pair is tested on the items that both models were asked, so its scores and their order can differ from a " +
      "report's, which uses all of each model's answers.",
    "配对检验只用两个模型都被问到的题目，而报告使用各模型的全部回答，因此得分及先后可能不同。",
  ],
  [
    '"{}" is sampled, so its scores are weighted estimates: {t} of {n} items a model, which saved {n} of {n} calls|.',
    "“{0}”是抽样运行，得分为加权估计：{2} 道题中每个模型被问了 {1} 道，节省了 {4} 次调用中的 {3} 次。",
  ],
  [
    '"{}" is sampled, so its scores are weighted estimates: {t} of {n} items a model, which saved {n} of {n} calls|' +
      " and about {n} in cost|.",
    "“{0}”是抽样运行，得分为加权估计：{2} 道题中每个模型被问了 {1} 道，节省了 {4} 次调用中的 {3} 次，成本约 {5}。",
  ],
  ["{t} It stops on a decision, so intervals are {n} times as wide.", "{0}它在作出决策时停止，因此区间加宽为 {1} 倍。"],
  [
    "The samples were drawn in different orders, so they share few items. Give both runs the same --seed.",
    "两个样本的抽取顺序不同，共同题目很少。请给两次运行相同的 --seed。",
  ],
  [
    "The runs have no item with the same type, question, options and key, so nothing can be compared.",
    "两次运行没有题型、题干、选项和答案都相同的题目，无法对比。",
  ],
  ["A difference may not come from the models. {}", "差异未必来自模型本身。{0}"],
  ['Of {m} in "{}", {t}.', "“{1}”中的 {0}：{2}。"],
  ["The runs are not independent. {}", "两次运行并不独立。{0}"],
  [
    'Left out, as only "{}" has them: {m}. --pair A=B compares unlike names.',
    "以下模型只在“{0}”中，未计入：{1}。名称不同的模型可用 --pair A=B 对比。",
  ],
];

const AUDIT = [
  ["no answer is settled on both sides", "没有双方都有定论的回答"],
  ["κ needs more than one outcome", "κ 需要不止一种判定结果"],
  ["it takes {n} comparable replies in the group and {n} outside it", "需要组内 {0} 条、组外 {1} 条可比的回复"],
  ["the judge is none of the run's models", "评判器不是本次运行中的任何模型"],
  ["every model of the run is also the judge", "本次运行的每个模型同时都是评判器"],
  [
    "The run is sampled. Scores and ranks are weighted estimates. In all other figures each audited answer counts " +
      "once, so they describe what was judged, and lean towards the models and themes asked most.",
    "本次运行为抽样运行，得分和名次是加权估计。其余指标中每条被审核的回答只计一次，因此只描述已评判的部分，偏向被问得最多的模型和主题。",
  ],
  [
    "Unsettled on one side or both: {n} of the {n} audited answers. They tend to be the hard ones, and agreement on " +
      "the settled ones says nothing of them.",
    "{1} 条被审核的回答中，有 {0} 条在一方或双方尚无定论。它们往往较难，已有定论部分的一致率不能代表它们。",
  ],
  [
    "Overridden by a person: {n} of the verdicts. The judge's own are audited in their place.",
    "有 {0} 个判定经人工改判，审核的仍是评判器原来的判定。",
  ],
  [
    'False passes and false fails take "{}" to be right. Two judges can also be wrong together.',
    "误判为对和误判为错均以“{0}”为准。两个评判器也可能同时出错。",
  ],
  [
    "The imported verdicts are another judge's grading, so either side may be the one that is wrong.",
    "导入的判定来自另一个评判器，出错的可能是任何一方。",
  ],
  ['In "{}", a person decided {n} of the verdicts, and these stand.', "“{0}”中有 {1} 个判定由人工作出，予以保留。"],
  [
    "Of the {n} labels, `assay label` stored {n}. The rest came with the replies.",
    "{0} 条标注中有 {1} 条由 `assay label` 存入，其余随回复导入。",
  ],
  [
    "Not known to be a random sample: {n} of the {n} labels. The figures describe the labelled answers, and may not " +
      "hold for the rest. `assay sample` draws a sample for which they do.",
    "{1} 条标注中有 {0} 条无法确认来自随机样本。指标只描述已标注的回答，未必适用于其余回答。`assay sample` 可抽取随机样本。",
  ],
  ["Other gradings, for --grading or --against: {}.", "可用于 --grading 或 --against 的其他评判方案：{0}。"],
  ["The run has only {n} replies, and the sample holds them all.", "本次运行只有 {0} 条回复，样本已全部包含。"],
  ["A sample never shrinks, so with the earlier draws it holds {n} answers.", "样本只增不减，连同此前抽取的共有 {0} 条回答。"],
  [
    "Corrected scores take {n} labels for each model, which is --size {n} for this run.",
    "校正后得分需要每个模型 {0} 条标注，本次运行的样本量需达到 {1}。",
  ],
  [
    "Left out: {n} of the labels, whose item was corrected after it was shown. " +
      "`assay sample` writes those answers again.",
    "有 {0} 条标注未计入，因为题目在展示之后被更正。`assay sample` 会重新导出这些回答。",
  ],
  [
    "Stored, but not as overrides: {n} of the labels, as a review has given their item another key.",
    "有 {0} 条标注已保存，但未用于改判，因为复核已为其题目指定了另一个参考答案。",
  ],
  [
    "Outside the random sample: {n} of the labels. `assay audit` uses them, but they correct a model's score only " +
      "if all of its answers are labelled.",
    "有 {0} 条标注不在随机样本内。`assay audit` 会使用它们，但只有当某模型的回答全部标注后，才用于校正其得分。",
  ],
];

const ITEM_HEALTH = [
  [
    "The run is sampled. Difficulty, discrimination and their counts are only for the {n} of {n} items that all of " +
      "these models were asked, since those asked more are no random choice of models. Choosing only them with " +
      "--model covers more items. A key is checked by whichever were asked.",
    "本次运行为抽样运行。难度、区分度及其计数只针对 {1} 道题中这些模型都被问到的 {0} 道，因为被多问的模型并非随机选出。" +
      "用 --model 只选这些模型可覆盖更多题目。参考答案由实际被问到的模型核对。",
  ],
  ["No answer is settled yet, so nothing can be said of the items.", "尚无回答有定论，无法评价题目。"],
  ["Simulated models: {n} of {n}. Their replies come from a program.", "{1} 个模型中有 {0} 个是模拟的，其回复由程序生成。"],
  ["Items that none of these models answered: {n}.", "这些模型都未回答的题目：{0} 道。"],
  [
    "Items with only a range for difficulty, and no discrimination, as {t}: {n}. " +
      "Finish the run, add a judge, or choose the models that are done.",
    "有 {1} 道题因{0}，难度只有范围，也没有区分度。请完成运行、添加评判器，或只选已完成的模型。",
  ],
  [
    "Keys not checked, as their items are neither choice nor true/false: {n}.",
    "有 {0} 道题不是选择题或判断题，未核对参考答案。",
  ],
  [
    "Keys not checked, as fewer than {n} models gave an answer that was read: {n}.",
    "有 {1} 道题给出可识别答案的模型不足 {0} 个，未核对参考答案。",
  ],
  [
    "A suspected key may be right: on a hard item, models often share a mistake. Check it before changing it.",
    "可疑的参考答案也可能是对的：模型在难题上常犯同样的错误。修改前请先核实。",
  ],
  ["Discrimination is not computed, as it needs at least {n} models.", "未计算区分度，它需要至少 {0} 个模型。"],
  [
    "With only {n} models, an item's discrimination is rough, and may be negative by chance.",
    "只有 {0} 个模型，题目的区分度很粗略，可能偶然为负。",
  ],
  [
    "Items with no discrimination, as fewer than {n} models answered them or all scored alike, there or on the " +
      "other items: {n}.",
    "有 {1} 道题没有区分度，因为回答它们的模型不足 {0} 个，或各模型在该题或其余题目上得分相同。",
  ],
];

export const AUDITS = [...COMPARISONS, ...AUDIT, ...ITEM_HEALTH];
