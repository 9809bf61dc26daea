c_tests += {'draw/test-draw': [draw_dep, scenes_dep]}
c_tests += {'draw/test-charts': [draw_dep, synthetic_dep]}
c_tests += {'draw/test-timeline': [draw_dep, scenes_dep, synthetic_dep]}
python_tests += 'draw/test_render'
