counterd_layer(query
    SOURCES aggregate.c arithmetic.c evaluate.c evaluation.c fold_functions.c function.c grouping.c
            histogram.c labelset.c lexer.c literal.c lookup.c matching.c operator.c outlet.c
            parse_expression.c parse_selector.c pointwise.c query.c range.c ranking.c relabel.c
            result.c scan.c sets.c slide.c slide_functions.c statistics.c syntax.c target.c track.c
            typing.c vector.c
    LINKS counterd_store)
target_sources(counterd_query PRIVATE export.c export_columns.c export_csv.c export_cursor.c
                                      export_openmetrics.c export_perfmon.c)
target_link_libraries(counterd_query PUBLIC counterd_formats)
target_sources(counterd_query PRIVATE stretch/changes.c stretch/leap.c stretch/overview.c
                                      stretch/top.c)
