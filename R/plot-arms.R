# How plots name and tell apart the arms.

# A plot's caption: any `note`, and then the arms.
arms_caption <- function(table, note = NULL) {
  name <- arms_of(table)$treatment %||% ""
  arms <- arms_text(table)
  place <- regexpr(quoted(name), arms, fixed = TRUE)
  regmatches(arms, place) <- quoted(worded(name, table))
  lines <- c(note, arms)
  ggplot2::labs(caption = if (length(lines) > 0) paste(lines, collapse = "\n"))
}

accent_colour <- "#1f5f8b"
arm_palette <- c("#D55E00", accent_colour, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "black")

# Arms in the order of their colours. Control and treated always have the first two.
arm_factor <- function(arms) {
  sides <- c("control", "treated")
  factor(arms, if (all(arms %in% sides)) sides else unique(arms))
}

# Scales for a column made by arm_factor(), which differ in greyscale too.
arm_colours <- function(table, title = NULL) {
  labels <- function(arm) arm_names(arm, table)
  lines <- rep_len(c("dashed", "solid", "dotted", "dotdash"), 100)
  list(
    ggplot2::scale_fill_manual(
      title,
      values = rep_len(arm_palette, 100), aesthetics = c("colour", "fill"), labels = labels
    ),
    ggplot2::scale_linetype_manual(title, values = lines, labels = labels)
  )
}

# The user's label of each arm, with its role if it is one of two.
arm_names <- function(arm, table) {
  arm <- as.character(arm)
  arms <- arms_of(table)
  named <- arm %in% intersect(c("control", "treated"), names(arms))
  replace(arm, named, sprintf("%s (%s)", unlist(arms[arm[named]]), arm[named]))
}
