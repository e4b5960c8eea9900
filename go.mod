module github.com/gridboost/gridboost

go 1.26.0
